"""Execute a plan, and derive a run's files from its manifest and log."""
