"""The plain phrases that a name written in ICD's conventions stands for."""

import re
from collections.abc import Iterator

from epicrisis_shared.terms import patterns
from epicrisis_shared.terms.building import distinct


def plain_phrases(written: str, brackets_stand_alone: bool = True) -> list[str]:
    forms = [form for each in _brackets(written, brackets_stand_alone) for form in _modifiers(each)]
    return distinct(phrase for form in forms for phrase in (form, patterns.UNSPECIFIED.sub("", form)))


def _brackets(written: str, stand_alone: bool) -> Iterator[str]:
    """Without the bracketed synonyms, then with each in place of the words that it stands for."""
    yield patterns.BRACKET.sub("", written)
    for match in patterns.BRACKET.finditer(written):
        synonym = (match[1] or match[2] or "").strip()
        before = patterns.MODIFIER.sub("", patterns.BRACKET.sub("", written[: match.start()]))
        after = patterns.BRACKET.sub("", written[match.end() :])
        if patterns.ABBREVIATION.fullmatch(synonym):
            if (start := _long_form_start(synonym, before)) is not None:
                yield before[:start] + synonym + after
        elif patterns.BRACKETED_REMARK.match(synonym):
            continue
        elif " " not in synonym:
            if synonym.islower():
                yield f"{before.rpartition(' ')[0]} {synonym}{after}"
        elif stand_alone and not after:
            yield synonym


def _long_form_start(abbreviation: str, text: str) -> int | None:
    """The last word from which on the text holds the abbreviation's letters in order."""
    letters = re.findall(r"\w", abbreviation.lower())
    for word in reversed(list(re.finditer(r"\w+", text))):
        rest = iter(text[word.start() :].lower())
        if word[0][0].lower() == letters[0] and all(letter in rest for letter in letters):
            return word.start()
    return None


def _modifiers(phrase: str) -> Iterator[str]:
    """Without the nonessential modifiers in parentheses, then with each alone."""
    yield patterns.MODIFIER.sub("", phrase)
    for match in patterns.MODIFIER.finditer(phrase):
        kept = match[1] if match[1] in patterns.PLURAL_ENDINGS else f" {match[1]}"
        yield patterns.MODIFIER.sub("", phrase[: match.start()] + kept + phrase[match.end() :])
