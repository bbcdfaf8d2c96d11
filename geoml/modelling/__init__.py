"""A recipe and training rows to a fitted model: encode, scale, reduce, tune, fit."""
