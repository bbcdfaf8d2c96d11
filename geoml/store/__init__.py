"""The only code that knows the format of run folders and saved models."""
