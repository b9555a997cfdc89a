"""Builds and caches stacks and subjects."""
