"""Inputs derived from a table's columns, one recipe a file."""
