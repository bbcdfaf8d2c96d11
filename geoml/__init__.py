"""Machine-learning experiments for geotechnical data."""
