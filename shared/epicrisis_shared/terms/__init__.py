"""Terminologies as several services read them: entries, OBO files and packaged data."""
