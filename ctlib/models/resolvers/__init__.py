"""One file a resolver. A new file here is a new `model`."""
