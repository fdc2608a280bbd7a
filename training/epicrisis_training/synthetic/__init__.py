"""Generates notes with labelled identifiers, for languages that have no labelled clinical corpus."""
