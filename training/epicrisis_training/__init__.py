"""Corpus readers, models, trainers, metrics and export."""
