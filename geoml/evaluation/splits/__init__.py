"""Ways to part rows into training and test rows, one a file."""
