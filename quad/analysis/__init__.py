"""From scores to checks to a summary."""
