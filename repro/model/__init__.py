"""The types that every later layer shares."""
