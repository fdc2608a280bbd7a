import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from epicrisis_shared.errors import MalformedBodyError, TooLargeError
from epicrisis_shared.web.body import parse_json

strings = st.text('a"\\,[{é😀\n')
values = st.recursive(
    st.none() | st.integers() | strings, lambda inner: st.lists(inner) | st.dictionaries(strings, inner)
)


def tokens(value):
    if isinstance(value, dict):
        return tokens(list(value.values())) + len(value)
    if isinstance(value, list):
        return max(len(value), 1) + sum(map(tokens, value))
    return int(isinstance(value, str))


@settings(derandomize=True, deadline=None)
@given(values, st.booleans())
def test_the_token_limit_is_exact_whatever_the_strings_hold(value, ascii_only):
    body = json.dumps(value, ensure_ascii=ascii_only).encode()
    assert parse_json(body, tokens(value)) == value
    if tokens(value):
        with pytest.raises(TooLargeError):
            parse_json(body, tokens(value) - 1)


def test_a_byte_order_mark_before_the_body_is_accepted():
    assert parse_json('\ufeff{"text": "\ufeffa"}'.encode(), 100) == {"text": "\ufeffa"}


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        (b'{"text": "a\nb"}', "is not JSON: Invalid control character at line 1, column 12"),
        (b'{"text": "\xe9"}', "is not UTF-8: see byte 10"),
        ("{}".encode("utf-16"), "is not UTF-8: see byte 0"),
        (b"[" * 500_000, "is nested too deeply"),
        (b"1" * 5000, "holds a number with too many digits"),
    ],
    ids=["line break", "latin-1", "utf-16", "nesting", "digits"],
)
def test_a_malformed_body_is_explained(body, fault):
    with pytest.raises(MalformedBodyError) as raised:
        parse_json(body, 1_000_000)
    assert str(raised.value) == f"The body {fault}."
