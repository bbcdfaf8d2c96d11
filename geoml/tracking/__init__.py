"""The record of measurements and their predictions, and the model that learns from it."""
