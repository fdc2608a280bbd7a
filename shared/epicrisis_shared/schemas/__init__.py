"""Requests and replies, the same in Python and over HTTP."""
