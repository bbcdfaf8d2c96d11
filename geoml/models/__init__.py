"""Fitted models of one target, all with one contract, and the methods that fit them."""
