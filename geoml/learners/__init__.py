"""The learners, each in the file that bears its name or its family's. `base.py` is the contract."""
