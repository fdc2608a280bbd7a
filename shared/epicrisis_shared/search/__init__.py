"""Finds the names that a phrase may be: exactly, by spelling, and by meaning."""
