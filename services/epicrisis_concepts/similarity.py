"""How well a name fits a phrase that is not spelt like it."""

import re

from rapidfuzz.distance import OSA

from epicrisis_concepts.vocabulary import BODY_PARTS, GENERIC, LIGHT, OPPOSITES, QUALIFIERS, ROMAN
from epicrisis_shared.notes.abbreviations.glossary import glossary
from epicrisis_shared.schemas.concepts import Method
from epicrisis_shared.search.index import Neighbour

_AGREEMENT, _EXTRA_WORD = 0.2, 0.12
_CONFLICT, _UNSAID = 0.25, 0.12
_SHORTEST_MISSPELT = 8
_POLES = {stem: (poles[0], pole) for poles in OPPOSITES for pole in poles for stem in pole.split()}
_STEM = re.compile("|".join(sorted(_POLES, key=len, reverse=True)))
_DENIED = re.compile(r"\bnon ?(\w{4,})")


def rate(key: str, neighbour: Neighbour, kind: str) -> tuple[float, Method]:
    """From 0 to 1, with the measure that speaks most for it."""
    lead = key[: key.index(" ") + 1]
    if lead in QUALIFIERS and lead not in neighbour.key:
        return 0, "approximate"  # The phrase is also a candidate without it.
    if kind == "gene" or _names_only_the_part(key, neighbour.key):
        return 0, "approximate"
    misspelt = _rate_slip(key, neighbour.key)
    if kind == "chemical":
        return misspelt, "approximate"  # Drugs that look or act alike are different drugs.
    spelling = max(neighbour.spelling, misspelt)
    best, other = max(neighbour.meaning, spelling), min(neighbour.meaning, spelling)
    score = best + _AGREEMENT * other * (1 - best)
    # A name with more words mostly says more: "retinopathy" is not "diabetic retinopathy".
    score -= _EXTRA_WORD * min(max(_weighty_words(neighbour.key) - _weighty_words(key), 0), 2)
    said, named = _details(key), _details(neighbour.key)
    for axis, values in named.items():
        if axis not in said:
            score -= _UNSAID * (axis in ("number", "left"))
        elif not values <= said[axis]:
            score -= _CONFLICT
    if _is_another_word(key, neighbour.key) or any(
        word in key and word in neighbour.key for word in _denied(key) ^ _denied(neighbour.key)
    ):
        score -= _CONFLICT
    return max(score, 0), "dense" if neighbour.meaning > spelling else "approximate"


def _is_another_word(key: str, name: str) -> bool:
    """One that only shares letters: occlusion and malocclusion, or hives and the acronym HIV."""
    if name.endswith(key) and name[-len(key) - 1 : -len(key)].isalpha():
        return True
    said = key.split()
    starts = (w for w in name.split() if len(w) > 2 and w not in said and any(s.startswith(w) for s in said))
    return any(glossary("en").get(word.upper()) for word in starts)


def _names_only_the_part(key: str, name: str) -> bool:
    """To mention the optic disc is not to call it abnormal."""
    words = {f"{word} " for word in key.split()}
    return "abnormal" in name and GENERIC.isdisjoint(words) and all(w in name for w in words - LIGHT)


def _weighty_words(key: str) -> int:
    return sum([f"{word} " not in LIGHT for word in key.split()])


def _rate_slip(key: str, name: str) -> float:
    """0 unless they differ only in spaces, or in one letter of a long name."""
    key, name = key.replace(" ", ""), name.replace(" ", "")
    slips = OSA.distance(key, name, score_cutoff=1)
    is_slip = slips <= (len(name) >= _SHORTEST_MISSPELT) and _skeleton(key) == _skeleton(name)
    return 1 - slips / len(name) if is_slip else 0


def _skeleton(key: str) -> list[str]:
    """What a slip does not change."""
    return [key[0], *filter(str.isdigit, key), key.removesuffix("e")[-1:]]


def _denied(key: str) -> set[str]:
    return set(_DENIED.findall(key))


def _details(key: str) -> dict[str, set[str]]:
    """By axis: a key's numbers, its body parts, and the poles that it takes."""
    details: dict[str, set[str]] = {}
    for word in key.split():
        if word[0].isdigit() or word in ROMAN:
            details.setdefault("number", set()).add(ROMAN.get(word, word))
        elif f"{word} " in BODY_PARTS:
            details.setdefault("part", set()).add(word)
        elif stem := _STEM.match(word):
            axis, pole = _POLES[stem[0]]
            details.setdefault(axis, set()).add(pole)
    return details
