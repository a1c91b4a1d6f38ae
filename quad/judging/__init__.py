"""Blind batches, read-outs and retries."""
