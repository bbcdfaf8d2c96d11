"""Scale, reduce, tune and fit one numeric table."""
