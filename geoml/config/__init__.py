"""YAML text to validated, frozen settings."""
