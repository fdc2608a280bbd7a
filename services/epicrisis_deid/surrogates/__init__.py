"""Plausible stand-ins for identifiers."""

from epicrisis_deid.surrogates.note import stand_ins

__all__ = ["stand_ins"]
