"""Search spaces, objectives, and the one driver of all optimizers."""
