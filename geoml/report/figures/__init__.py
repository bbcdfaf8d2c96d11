"""A run's figures, as files fit for a paper. Only this package imports Matplotlib."""
