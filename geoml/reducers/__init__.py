"""Reducers of the inputs' dimension, one a file."""
