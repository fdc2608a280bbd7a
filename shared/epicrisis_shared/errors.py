"""The one exception tree. A message names the cause and never quotes a request."""


class EpicrisisError(Exception):
    """Base of every error that Epicrisis raises on purpose."""


class ConfigurationError(EpicrisisError):
    """A setting is wrong or missing."""


class BundleError(ConfigurationError):
    """A model bundle is damaged, or of a format that this release cannot read."""


class DataError(EpicrisisError):
    """A corpus or another input file cannot be read."""


class InvalidRequestError(EpicrisisError):
    """The request cannot be answered as it stands."""


class UnsupportedLanguageError(InvalidRequestError):
    """The model does not cover the note's language."""


class UnsupportedFormatError(InvalidRequestError):
    """The note is not plain text."""


class TooLargeError(EpicrisisError):
    """The request is past a size limit."""


class ProcessingError(EpicrisisError):
    """Something failed while a document was processed, so there is no result for it."""
