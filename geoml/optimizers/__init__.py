"""Optimizers, one a file. Each only moves points in [-1, 1]^D."""
