"""From a reproduction, a revision and constraints to environments and cells."""
