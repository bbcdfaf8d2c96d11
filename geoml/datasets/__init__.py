"""A file to a raw grid of cells, a grid to a typed table, and the catalog of real data."""
