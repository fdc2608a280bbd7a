"""Real clinical prose as a carrier. It has no labels, so what might be an identifier is left undecided."""

import csv
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random
from xml.etree import ElementTree

from epicrisis_shared.spans import Span
from epicrisis_shared.text import normalize
from epicrisis_training.corpora import read_corpus
from epicrisis_training.documents import OUTSIDE, UNKNOWN, Document, Piece
from epicrisis_training.synthetic.lists import REGIONS, name_lists, own_list

WORD = re.compile(r"[^\W\d_]+")

_CAPITALISED = r"[A-ZÁÉÍÓÚ][\w'.-]*"
_DOUBTFUL = re.compile(
    rf"""
    \b(?:Mr|Mrs|Ms|Miss|Dr|Doctor|Sr|Sra|Dra)\b\.?\ *(?P<name>{_CAPITALISED}(?:\ {_CAPITALISED})*)
    # Institutions
    | (?:{_CAPITALISED}\ )*
      \b(?:Hospital|Cent(?:er|re|ro)|Cl[ií]nica?|Universi\w+|Institut\w+|College|School|County|Foundation
        |Association|Society|United|National|XYZ|ABC\w*|X{{2,}}|U\.S|USA|UK|NIH|CDC)\b
      (?:(?:\ of|\ de)?\ {_CAPITALISED})*
    # Dates
    | (?:\b\d\d?(?:\w\w)?\ (?:of\ |de\ )?)?
      \b(?:(?:Jan|Febr)uary|March|April|May|June|July|August|(?:Sept|Nov|Dec)ember|October
        |(?i:enero|febrero|marzo|abril|mayo|junio|julio|agosto|(?:sept|nov|dic)iembre|octubre
          |\w+(?:n|es|rs|ri|tur)day|christmas|thanksgiving))\b
      (?:,?\ (?:of\ |del?\ )?\d+\w*)*
    | \b\d+[/.-]\d+[/.-]\d+\b | \b(?:\d\d?[/-])?(?:19|20)\d\ds?\b
    | \b(?:on|in|from|since|el)\ \d\d?/\d\d?\b(?:/\d+)?
    # Contacts and numbers
    | \S*(?:@|www\.|://|\.gov|\.org)\S* | \b\d{{5,}}\b
    # Ages and occupations
    | (?i:\b[\w-]+(?=[\ -](?:year|yr|month|week|day)s?[\ -](?:old|of\ age))
      | \b\d+(?=\ ?(?:y/?o|y\.o|[mf]\b))
      | \b(?:age[ds]?|age\ of|(?:his|her|their)(?:\ early|\ late|\ mid)?|(?:died|away)(?:\ at)?)[\ :-]+\d+\w*
      | \b(?:de|los|con)\ \w+\ años(?!\ de\ evol)
      | \b(?:work(?:s|ed|ing)?\ (?:as|at|in|for)|employed|retired|occupation|trabaj\w+)\b[^.\n]{{0,40}})
    """,
    re.VERBOSE,
)
_EPONYM_TAIL = re.compile(r"(?:-\w+)*(?:'s)? (?:disease|syndrome|sign|test|score|scale|criteria)")

# Where an identifier fits in a sentence, and what to put there. `_` is the matched text.
_SLOTS = {
    "en": {
        r"(?:[Tt]he patient|Patient|Pt|[Hh]e|[Ss]he)(?= [a-z])":
            "{first}|{first}|{name}|{last}|Mr. {last}|Ms {last}",
        r"(?:His|Her|his|[Tt]he patient's)(?= [a-z])":
            "{first}'s|Mrs. {last}'s",
        r"(?:wife|husband|daughter|son|mother|father|sister|brother|partner|friend|nurse)(?= )":
            "_ {first}|_, {first},|_ ({name})|_, a {job},|_ ({age})|_ in {city}|_, who is {age},",
        r"yesterday|today|recently|last (?:week|month|year)|\w+ (?:day|week|month|year)s ago":
            "on {date}|{date}|in {year}|{weekday}",
        r"the (?:hospital|clinic|office|emergency (?:room|department)|ER|ED)":
            "{hospital}|_ at {hospital}|_ in {city}|{hospital} ED",
        r"(?:(?:[Yy]our|his|her|a|the) (?:doctor|physician|surgeon|provider|PCP)|I|[Ww]e)(?= [a-z])":
            "Dr. {last}|{last}|{name}|{first}",
        r"at (?:work|home|school)":
            "at {org}|in {city}|at {street}|_ in {city}",
        r"(?:surgery|biopsy|MRI|CT|x-ray|scan|visit|appointment|injection)(?= )":
            "_ {date}|_ ({date})|_ at {hospital}|_ with {last}|_ by {name}",
    },
    "es": {
        r"(?:[Ee]l|[Ll]a) paciente": "{first}|{name}|la Sra. {last}|_, {job},",
        r"(?:nuestro|otro) (?:centro|hospital)": "{hospital}|{city}",
        r"madre|padre|hij[ao]|herman[ao]|esposa|marido": "_ {first}|_, {first},|_ ({name})",
    },
}  # fmt: skip


def read_texts(path: Path, field: str | None) -> list[str]:
    """The texts of a corpus or, with `field`, that column, key or element of CSV, JSON or XML files."""
    if field is None:
        texts = [document.text for document in read_corpus(path)]
    else:
        files = sorted(path.rglob("*.*")) if path.is_dir() else [path]
        texts = [text for file in files for text in _field_values(file, field)]
    return [normalize(text).text for text in texts if text.strip()]


def _field_values(file: Path, field: str) -> Iterator[str]:
    if file.suffix == ".csv":
        with file.open(encoding="utf-8-sig", newline="") as lines:
            yield from (row[field] for row in csv.DictReader(lines))
    elif file.suffix == ".json":
        yield json.loads(file.read_bytes())[field]
    elif file.suffix == ".xml":
        yield from (element.text or "" for element in ElementTree.parse(file).iter(field))


class Prose:
    """Turns passages of real text into carriers, marked like the written ones."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._counts = Counter(word for text in texts for word in set(WORD.findall(text)))
        self._jobs = {job.split()[-1] for language in REGIONS for job in own_list(language, "jobs")}
        self._proper = {word for names in name_lists() for name in names for word in WORD.findall(name)}
        self._proper -= set(own_list("en", "brands"))
        self._eponyms = re.compile("|".join(map(re.escape, own_list("en", "eponyms"))))

    def carrier(self, passage: str, language: str, random: Random) -> list[Piece]:
        spans = [
            Span(*match.span("name" if match["name"] else 0), UNKNOWN)
            for match in _DOUBTFUL.finditer(passage)
        ]
        eponyms = {index for match in self._eponyms.finditer(passage) for index in range(*match.span())}
        for word in WORD.finditer(passage):
            if word.start() not in eponyms and self._is_doubtful(word):
                spans.append(Span(*word.span(), UNKNOWN))
        pieces = Document(passage, tuple(spans)).pieces()
        for pattern, fillings in _SLOTS.get(language, {}).items():
            pieces = [new for piece in pieces for new in _fill(piece, pattern, fillings, random)]
        return pieces

    def _is_doubtful(self, word: re.Match[str]) -> bool:
        text = word[0]
        if text.lower() in self._jobs:
            return True
        usually_capitalised = self._counts[text] > self._counts[text.lower()]
        named = (
            text in self._proper and usually_capitalised and len(text) > 2 and self._counts[text.lower()] < 30
        )
        return named and not _EPONYM_TAIL.match(word.string, word.end())


def marked(template: str) -> list[Piece]:
    """Pieces of a template such as `Dr. {last}`. The marks have no value yet."""
    return [
        Piece("", part) if index % 2 else Piece(part) for index, part in enumerate(re.split("[{}]", template))
    ]


def _fill(piece: Piece, pattern: str, fillings: str, random: Random) -> Iterator[Piece]:
    done = 0
    for match in re.finditer(rf"\b(?:{pattern})\b", piece.text) if piece.type == OUTSIDE else ():
        if random.random() < 0.35:
            yield Piece(piece.text[done : match.start()])
            yield from marked(random.choice(fillings.split("|")).replace("_", match[0]))
            done = match.end()
    yield Piece(piece.text[done:], piece.type)
