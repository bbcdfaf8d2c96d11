"""The members that `auto` combines, and their weights."""
