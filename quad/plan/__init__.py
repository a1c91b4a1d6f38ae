"""What users write: topics, cards, experiments, rubrics and tables."""
