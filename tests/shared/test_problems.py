import logging
import re

import pytest

from epicrisis_shared import errors
from epicrisis_shared.problems import STATUSES, contain, to_error, to_problem
from epicrisis_shared.web.server import LocationFormatter

NOTE = "Alice Hartley"


@pytest.mark.parametrize("kind", STATUSES)
def test_an_error_survives_the_trip_as_a_problem(kind):
    error = to_error(to_problem(kind("The cause.")))
    assert (type(error), str(error)) == (kind, "The cause.")


def test_an_error_outside_the_map_takes_the_status_of_its_base():
    assert to_problem(errors.BundleError("Damaged.")).model_dump() == {
        "type": "urn:epicrisis:error:configuration",
        "title": "Configuration",
        "status": 500,
        "detail": "Damaged.",
    }


def wrap_a_failure():
    try:
        int(NOTE)
    except ValueError as error:
        raise errors.ProcessingError("A detector failed.") from error


@pytest.mark.parametrize("fail", [lambda: int(NOTE), wrap_a_failure])
def test_a_failure_is_logged_once_by_its_place_and_loses_its_cause(fail, caplog):
    with pytest.raises(errors.ProcessingError) as raised:
        contain(contain, fail)
    assert (raised.value.__cause__, raised.value.__context__) == (None, None)
    [line] = caplog.messages
    assert re.search(r"ValueError at shared/test_problems.py:\d+", line)
    assert NOTE not in f"{line} {raised.value}"


def test_an_exception_that_a_library_logs_loses_its_message():
    record = logging.makeLogRecord({"msg": "Failed", "exc_info": (ValueError, ValueError(NOTE), None)})
    assert LocationFormatter().format(record) == "Failed\nValueError at "
