"""Splits, metrics, intervals, significance and importance."""
