"""Language codes, and a quick guess at the language of a note."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

import stopwordsiso

_WINDOWS = 3
_WINDOW = 120
# A lone letter is a word only between spaces, not in "r/o" or "y.o.".
_WORD = re.compile(r"[^\W\d_]{2,}|(?<!\S)[^\W\d_](?= )")
_BEYOND_LATIN = re.compile("[\u0370-\u1cff\u3040-\ud7af]")
# Kana decides before Han, which Japanese uses too. A lone Greek letter is a unit or a receptor.
_SCRIPTS = {
    "ja": re.compile("[\u3040-\u30ff]"),
    "zh": re.compile("[\u3400-\u9fff]"),
    "ko": re.compile("[\uac00-\ud7af]"),
    "uk": re.compile("[іїєґ]"),
    "ru": re.compile("[\u0400-\u052f]"),
    "el": re.compile("[ά-ώ]{2}"),
    "he": re.compile("[\u0590-\u05ff]"),
    "fa": re.compile("[پچژگکی]"),
    "ar": re.compile("[\u0600-\u06ff]"),
    "hi": re.compile("[\u0900-\u097f]"),
    "th": re.compile("[\u0e00-\u0e7f]"),
    "und": re.compile("[\u0530-\u1cff]"),
}
_LEAST_SCRIPT_SHARE = 0.2
_LONGEST_ACRONYM = 3
_STRONG, _WEAK = 2, 1

_Votes = dict[str, dict[str, int]]


def primary_code(language: str) -> str:
    """`en` for `en-GB` or `EN_us`."""
    return language.strip().lower().replace("_", "-").partition("-")[0]


def guess_language(text: str, among: Sequence[str] = ()) -> str:
    """An ISO 639 code. Without evidence it is `en`, or the first of `among`, which limits the answer.

    A script other than Latin stands for its most used language, or for `und`.
    """
    sample = _sample(text)
    if not among and (language := _by_script(sample)):
        return language
    words, endings, letters = _evidence()
    # Ties go to the earlier, so one weak vote does not outdo English.
    scores = dict.fromkeys(among, 0) or {"en": _WEAK, "es": 0}
    is_upper = sample.isupper()
    for word in dict.fromkeys(_WORD.findall(sample)):
        if len(word) <= _LONGEST_ACRONYM - is_upper and word.isupper():
            continue
        word = word.lower()
        votes = [words.get(word) or endings.get(word[-4:]) or endings.get(word[-3:]) or {}]
        if not word.isascii():
            votes.append({code: _WEAK for letter in word for code in letters.get(letter, ())})
        for vote in votes:
            for code, weight in vote.items():
                scores[code] = scores.get(code, 0) + weight
    return max(among or scores, key=scores.__getitem__)


def language_of(text: str, given: str | None, expected: Sequence[str] = ("en",)) -> str:
    """As given, or else as guessed. A note without evidence is in the first of the `expected`."""
    if given:
        return primary_code(given)
    guess = guess_language(text)
    return guess_language(text, [*expected, guess]) if guess == "en" and guess not in expected else guess


def _sample(text: str) -> str:
    """Stretches from across the note, whose top may be all names and numbers, less the words they cut."""
    if len(text) <= _WINDOWS * _WINDOW:
        return text
    step = len(text) // _WINDOWS
    windows = (text[at : at + _WINDOW] for at in range((step - _WINDOW) // 2, len(text), step)[:_WINDOWS])
    sample = " ".join(window.partition(" ")[2].rpartition(" ")[0] or window for window in windows)
    return text.lstrip()[: _WINDOWS * _WINDOW] if sample.isspace() else sample


def _by_script(sample: str) -> str | None:
    letters = 0 if sample.isascii() else len(_BEYOND_LATIN.findall(sample))
    if not letters or letters < _LEAST_SCRIPT_SHARE * sum(map(str.isalpha, sample)):
        return None
    sample = sample.lower()
    return next((code for code, script in _SCRIPTS.items() if script.search(sample)), None)


@cache
def _evidence() -> tuple[_Votes, _Votes, _Votes]:
    """The languages that each word speaks for, each ending and each letter."""
    lists = tomllib.loads((files(__package__) / "language.toml").read_text(encoding="utf-8"))
    words, endings = _votes(lists["words"], _STRONG), _votes(lists["endings"], _WEAK)
    # The stop lists reach more languages, but they hold abbreviations and English words too.
    english = stopwordsiso.stopwords("en")
    stop_lists = {
        code: " ".join(word for word in stopwordsiso.stopwords(code) - english if len(word) > 2)
        for code in sorted(stopwordsiso.langs())
    }
    stop_lists["en"] = " ".join(word for word in english if len(word) > 3)
    return _votes(stop_lists, _WEAK) | words, endings, _votes(lists["letters"], _WEAK)


def _votes(lists: dict[str, str], weight: int) -> _Votes:
    votes: _Votes = {}
    for code, entries in lists.items():
        for entry in entries.split():
            votes.setdefault(entry, {})[code] = weight
    return votes
