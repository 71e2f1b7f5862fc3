"""Many recordings: batches, episodes, summaries and reports."""
