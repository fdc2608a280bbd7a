"""Errors as problem details and back, and how an unexpected one is told without its message."""

import logging
import re
import traceback
from collections.abc import Callable
from pathlib import Path

from epicrisis_shared import errors
from epicrisis_shared.schemas.common import Problem

MEDIA_TYPE = "application/problem+json"

STATUSES: dict[type[errors.EpicrisisError], int] = {
    errors.MalformedBodyError: 400,
    errors.AuthenticationError: 401,
    errors.ForbiddenError: 403,
    errors.NotFoundError: 404,
    errors.MethodNotAllowedError: 405,
    errors.TooLargeError: 413,
    errors.MediaTypeError: 415,
    errors.InvalidRequestError: 422,
    errors.UnsupportedLanguageError: 422,
    errors.UnsupportedFormatError: 422,
    errors.ProcessingError: 500,
    errors.ConfigurationError: 500,
    errors.UnavailableError: 503,
}

_CAUSES_SHOWN = 4

logger = logging.getLogger("epicrisis")


def to_problem(error: errors.EpicrisisError) -> Problem:
    kind = next((kind for kind in type(error).__mro__ if kind in STATUSES), errors.ProcessingError)
    title = " ".join(_words(kind)).capitalize()
    return Problem(type=_urn(kind), title=title, status=STATUSES[kind], detail=str(error))


def to_error(problem: Problem) -> errors.EpicrisisError:
    kind = next((kind for kind in STATUSES if _urn(kind) == problem.type), errors.EpicrisisError)
    return kind(problem.detail)


def contain[**P, T](function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """Calls a function, and lets out no error whose message or cause could quote a note."""
    try:
        return function(*args, **kwargs)
    except KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:  # A panic in a Rust library is not an `Exception`.
        safe = sanitise(error)
    raise safe


def sanitise(error: BaseException) -> errors.EpicrisisError:
    """The error as a caller may see it. Where what is dropped was a fault of ours, its place is logged."""
    expected = isinstance(error, errors.EpicrisisError)
    if not expected or (isinstance(error, errors.ProcessingError) and error.__context__):
        logger.error("Processing failed: %s", locate(error))
    if isinstance(error, errors.EpicrisisError):
        return type(error)(str(error))
    return errors.ProcessingError("Processing failed unexpectedly. The log says where.")


def locate(error: BaseException) -> str:
    """A traceback of types and code locations only."""
    lines: list[str] = []
    cause: BaseException | None = error
    while cause is not None and len(lines) < _CAUSES_SHOWN:
        places = [
            f"{'/'.join(Path(frame.f_code.co_filename).parts[-2:])}:{line}"
            for frame, line in traceback.walk_tb(cause.__traceback__)
        ]
        lines.append(f"{type(cause).__name__} at {' < '.join(reversed(places))}")
        cause = cause.__cause__ or cause.__context__
    return "; caused by ".join(lines)


def _words(kind: type) -> list[str]:
    return re.findall(r"[A-Z][a-z]+", kind.__name__.removesuffix("Error"))


def _urn(kind: type) -> str:
    return f"urn:epicrisis:error:{'-'.join(_words(kind)).lower()}"
