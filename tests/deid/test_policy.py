import re
from datetime import date

import pytest

from epicrisis_deid.names import find_known, find_repeats
from epicrisis_deid.policy import allowed, kept_by_safe_harbor
from epicrisis_deid.terms import SearchableText
from epicrisis_deid.union import Finding, Source, unite
from epicrisis_shared.spans import Span

TYPES = {"N": "NAME", "D": "DATE", "A": "AGE", "L": "LOCATION", "C": "CONTACT", "P": "PROFESSION"}


def detect(marked, known=()):
    """`<N:Ann>` stands for a span of the model's."""
    text, spans = "", []
    for plain, kind, value in re.findall(r"([^<]*)(?:<(\w):(.*?)>)?", marked):
        text += plain + value
        spans += [Span(len(text) - len(value), len(text), TYPES[kind])] if kind else []
    note = SearchableText(text)
    sources = {
        Source.MODEL: spans,
        Source.REPEAT: find_repeats(note, spans),
        Source.KNOWN: find_known(note, known),
    }
    return note, unite(text, [Finding(span, source) for source, found in sources.items() for span in found])


def words(note, spans):
    return [note.text[span.start : span.end] for span in sorted(spans)]


@pytest.mark.parametrize(
    ("marked", "kept"),
    [
        ("<A:89>yo, <A:90>yo, <A:8 meses>, <A:ninety-two>, <A:90s>, <A:old>", ["89", "8 meses"]),
        ("<N:Ann>, a <P:welder>, <C:555-0100>", ["welder"]),
        ("in <D:1941>, in <D:1940>, el <D:año 2000>, in <D:'09>, <D:May 2019>", ["1941", "año 2000", "'09"]),
        ("born in <D:'21>; MI in <D:'35>", []),
        ("<D:2015>-<D:2017>, <D:2001-2003>, <D:1930-1990>", ["2015", "2017", "2001-2003"]),
        ("<D:March> <D:2019>; 03/<D:2019>; SP-<D:2019>; <D:2019>-00412; 1<A:02>", []),
        ("<L:Dayton>, <L:OH> <L:45402>, <L:USA>", ["OH", "USA"]),
        (
            "<L:Alemania>; <L:Espanya>; <L:Bayern>; <L:Cataluña>",
            ["Alemania", "Espanya", "Bayern", "Cataluña"],
        ),
        ("<L:Granada>; <L:Vic>; <L:VIC>", ["VIC"]),
        ("<L:Madrid>; <L:Berlin>; <L:Dayton, Ohio>; <L:Ohio State University>", []),
        ("<L:New York>, <L:NY>; <L:Washington>, DC; <L:Mexico>, <L:Missouri>", ["NY", "Missouri"]),
        ("<L:Ohio>, <L:Utah> and <L:Iowa>", ["Ohio", "Utah", "Iowa"]),
        ("<L:Kansas> City; Port <L:Washington>; Mrs <L:Jordan>", []),
        ("<N:Georgia Tate> called. <L:Georgia> is well.", []),
    ],
)
def test_what_safe_harbor_keeps(marked, kept):
    note, unions = detect(marked)
    assert words(note, kept_by_safe_harbor(note.text, unions, date(2030, 6, 1))) == kept


@pytest.mark.parametrize(
    ("marked", "terms", "kept"),
    [
        ("at <L:ST. ELMO'S>, on <C:555-0100>", ["St Elmo's", "555 0100"], ["ST. ELMO'S", "555-0100"]),
        ("at <L:Elmo Park Clinic>, <C:555-0100>-22", ["Elmo", "555-0100"], []),
        ("Mrs <N:Foley>; <N:Foley> slept; Mrs <L:Foley>", ["Foley"], []),
        ("Mrs <N:Tate> has a <N:Foley> catheter", ["Foley"], ["Foley"]),
        ("the <N:Marlow> Pathway; Dr <N:Marlow> pathway", ["Marlow pathway"], ["Marlow"]),
    ],
)
def test_what_allow_keeps(marked, terms, kept):
    note, unions = detect(marked)
    assert words(note, allowed(note, unions, terms)) == kept


def test_nothing_exempts_a_known_identifier():
    note, unions = detect("<L:Ohio>, <P:welder>", known=["Ohio", "welder"])
    assert kept_by_safe_harbor(note.text, unions, date(2030, 6, 1)) == set()
    assert allowed(note, unions, ["Ohio", "welder"]) == set()
