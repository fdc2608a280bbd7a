"""Epicrisis: a self-hosted clinical language service."""
