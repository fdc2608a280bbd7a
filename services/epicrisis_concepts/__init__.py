"""Finds the concepts of any terminology in a note."""
