"""The two papers' experiments, each in one file: its settings, its models and its results."""
