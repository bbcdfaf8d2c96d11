"""Models of a monitoring series."""
