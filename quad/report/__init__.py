"""Markdown and HTML from a summary."""
