"""Running a study: plan its trials, send them to workers, and write the run folder."""
