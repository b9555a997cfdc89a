"""The cache, the index, resolving and installing."""
