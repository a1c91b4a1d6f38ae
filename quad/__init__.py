"""Paired-judge A/B experiments on LLM conversations."""
