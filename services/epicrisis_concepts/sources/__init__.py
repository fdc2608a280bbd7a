"""Readers of terminologies."""
