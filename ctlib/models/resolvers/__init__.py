"""One file a resolver. `registry.BUILT_IN` gives each its name."""
