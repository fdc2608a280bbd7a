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


class UnavailableError(EpicrisisError):
    """A server cannot be reached, or what answered is not Epicrisis."""


class MalformedBodyError(InvalidRequestError):
    """The body is not JSON in UTF-8."""


class MediaTypeError(InvalidRequestError):
    """The body is not declared as JSON."""


class NotFoundError(EpicrisisError):
    """There is no such route, or nothing has the id."""


class MethodNotAllowedError(EpicrisisError):
    """The route does not take this HTTP method."""


class AccessError(EpicrisisError):
    """The server does not answer this caller."""


class AuthenticationError(AccessError):
    """The API key is missing or wrong."""


class ForbiddenError(AccessError):
    """A server without API keys was called under a foreign `Host` or `Origin`."""
