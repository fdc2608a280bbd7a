"""Serves the bundles that `epicrisis train coder` writes."""

from epicrisis_coding.classifiers.classification import Classification
from epicrisis_coding.classifiers.classifier import Classifier

__all__ = ["Classification", "Classifier"]
