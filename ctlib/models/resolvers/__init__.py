"""Each resolver with all that only it needs. `registry.BUILT_IN` names them."""
