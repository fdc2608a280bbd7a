"""Abbreviations: those that a note defines, and common clinical ones."""

from epicrisis_shared.notes.abbreviations.finder import Abbreviation, find_abbreviations

__all__ = ["Abbreviation", "find_abbreviations"]
