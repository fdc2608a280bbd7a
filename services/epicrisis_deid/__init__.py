"""The de-identification service."""
