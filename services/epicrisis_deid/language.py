"""Which language a note is in. A model that does not know it would let identifiers through."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from threading import Lock

import stopwordsiso
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from epicrisis_shared.errors import UnsupportedLanguageError
from epicrisis_shared.language import guess_language, primary_code

_PASSAGE = re.compile(r"\S.{0,160}\S{0,40}", re.DOTALL)
_FUNCTION_WORDS = {code: stopwordsiso.stopwords(code) for code in stopwordsiso.langs()}
# From Cyrillic to Hangul, and Greek where it spells words and is not a unit or a receptor.
_OTHER_SCRIPT = re.compile("[\u0400-\u1cff\u3040-\ud7af]|[ά-ώ](?=[ά-ώ])")
_LEAST_SCRIPT_LETTERS = 8
_LEAST_LEAD = 0.5
# The classifier mistakes clinical Spanish, German and English for these.
_NEIGHBOURS = {"gl": "es", "an": "es", "ext": "es", "lb": "de", "pcm": "en"}
_LOADING = Lock()


class Languages:
    """The languages that a bundle covers."""

    def __init__(self, covered: Sequence[str]) -> None:
        self._function_words = {code: _FUNCTION_WORDS.get(code, set()) for code in map(primary_code, covered)}
        own = stopwordsiso.stopwords(self._function_words)
        self._languages_of: dict[str, list[str]] = {}
        for code, words in _FUNCTION_WORDS.items():
            for word in words - own:
                if len(word) > 1 and word.isalpha():
                    self._languages_of.setdefault(word, []).append(code)
        self._covered = f"The model covers {', '.join(self._function_words)}."

    def check(self, text: str, language: str | None) -> None:
        if language is None:
            if foreign := self._uncovered_language(text):
                raise UnsupportedLanguageError(
                    f"The note, or a long passage of it, is in an unsupported language ({foreign}). "
                    f"{self._covered} If the note is in one of these, say so with `language`."
                )
        elif primary_code(language) not in self._function_words:
            raise UnsupportedLanguageError(f"This `language` is not supported. {self._covered}")

    def guess(self, text: str) -> str:
        """The covered language whose function words the note uses most."""
        return guess_language(text, among=list(self._function_words))

    def _uncovered_language(self, text: str) -> str | None:
        """That of half the note or of two passages in a row. A patient's quoted words are fewer."""
        passages = _PASSAGE.findall(text)
        doubtful = [_in_other_script(passage) or bool(self._suspects(passage)) for passage in passages]
        # Doubts that could not add up to a refusal do not need the classifier.
        if 2 * sum(doubtful) < len(passages) - 1 and not any(map(all, pairwise(doubtful))):
            return None
        sizes: Counter[str] = Counter()
        previous = None
        for passage, doubt in zip(passages, doubtful, strict=True):
            language = self._judge(passage) if doubt else None
            if language and language == previous:
                return language
            if language:
                sizes[language] += len(passage)
            previous = language
        return sizes.most_common(1)[0][0] if 2 * sizes.total() > len(text.strip()) else None

    def _judge(self, passage: str) -> str | None:
        """A classifier alone takes drug lists and names for any language, so script or words must agree."""
        with _LOADING:
            classifier = _classifier()
        ranking: list[tuple[str, float]] = classifier.rank(passage)
        language, probability = ranking[0]
        covered = sum(p for code, p in ranking if _NEIGHBOURS.get(code, code) in self._function_words)
        if _in_other_script(passage):
            return language if probability > covered else None
        is_sure = probability - covered >= _LEAST_LEAD
        return language if is_sure and language in self._suspects(passage) else None

    def _suspects(self, passage: str) -> set[str]:
        """Uncovered languages whose function words are about as many here as any covered one's."""
        # Capitalised words are no evidence: they are names as often as not.
        words = set((passage.lower() if passage.isupper() else passage).split())
        telling = [word for word in words if word in self._languages_of]
        if not telling:
            return set()
        most = max(len(words & own) for own in self._function_words.values())
        codes = {code for word in telling for code in self._languages_of[word]}
        return {code for code in codes if len(words & _FUNCTION_WORDS[code]) >= most - 1}


def _in_other_script(passage: str) -> bool:
    letters = 0 if passage.isascii() else len(_OTHER_SCRIPT.findall(passage))
    return letters >= max(_LEAST_SCRIPT_LETTERS, len(passage) / 2)


@cache
def _classifier() -> LanguageIdentifier:
    """Half a second and 100 MB, which a site that always sends `language` never pays."""
    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
