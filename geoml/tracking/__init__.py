"""What has been measured, what was said of it beforehand, and the model that follows from it."""
