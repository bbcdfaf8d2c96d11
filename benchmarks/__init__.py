"""Measurements of speed and accuracy. See docs/speed.md."""
