"""From a code and what the note says around it, to the billable code that says the most of that."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from epicrisis_coding.icd.marks import Marks, title_marks
from epicrisis_coding.icd.tabular import Tabular

_DEFAULT = re.compile(r"\b(?:unspecified|other)\b", re.IGNORECASE)
_BOTH = title_marks("bilateral")[0]

Categories = Mapping[str, tuple[str, str, str]]
"""For each: all its marks, those that follow "with", and its leaves as JSON. They are kept in the cache."""


class _Leaf(NamedTuple):
    code: str
    needed: Marks
    allowed: Marks
    inherited: Marks
    """With those of the codes above it."""
    is_default: bool


class Specifier:
    def __init__(self, tabular: Tabular, categories: Categories) -> None:
        self._tabular, self._categories = tabular, categories
        self._leaves = cache(self._read_leaves)
        self.vocabulary = cache(lambda category: Marks(categories[category][0].split()))
        self.joined = cache(lambda category: Marks(categories[category][1].split()))
        self._choose = lru_cache(maxsize=16_384)(self._choose_leaf)

    def specify(self, code: str, said: Marks) -> str:
        """It stays as it is if the codes below it all need more than the note says."""
        return self._choose(self._tabular.stem(code), said & self.vocabulary(code[:3]))

    def specify_sides(self, code: str, said: Marks) -> list[str]:
        """Where no code is for both sides, each side gets its own."""
        found = self.specify(code, said)
        if _BOTH.isdisjoint(said - self.details(found)):
            return [found]
        return sorted({self.specify(code, said - _BOTH | {side}) for side in ("left", "right")})

    def details(self, code: str) -> Marks:
        return title_marks(self._tabular.title(code))[0]

    def _choose_leaf(self, code: str, said: Marks) -> str:
        needed, allowed = title_marks(self._tabular[code].title)
        if said <= allowed and self._tabular.is_billable(code):
            return code
        options = []
        for leaf in self._leaves(code[:3]):
            unsaid, gained = leaf.needed - allowed - said, (leaf.allowed - allowed) & said
            is_below = leaf.code.startswith(code)
            if (is_below and (leaf.is_default or not unsaid)) or (
                gained and not unsaid and needed <= leaf.inherited
            ):
                misfit = (
                    len(unsaid),
                    -len(gained),
                    not is_below,
                    len(needed - leaf.allowed),
                    len(leaf.allowed - said - allowed),
                    not leaf.is_default,
                )
                options.append((misfit, leaf.code))
        return self._extend(min(options)[1], said) if options else code

    def _extend(self, stem: str, said: Marks) -> str:
        """By default the first that needs no words: an initial encounter, or an unspecified eye."""
        own = title_marks(self._tabular[stem].title)[1]

        def misfit(extension: tuple[str, str]) -> tuple[int, int]:
            needed = title_marks(extension[1])[0] - own
            return len(needed - said), -len(needed & said)

        return min(self._tabular.extensions(stem).items(), key=misfit, default=(stem, ""))[0]

    def _read_leaves(self, category: str) -> list[_Leaf]:
        rows = json.loads(self._categories[category][2])
        return [
            _Leaf(code, Marks(needed), Marks(allowed), Marks(inherited), is_default)
            for code, needed, allowed, inherited, is_default in rows
        ]


def read_categories(tabular: Tabular) -> Categories:
    categories = {}
    for category in (code for code in tabular.codes() if "." not in code):
        codes = list(tabular.below(category))
        titles = [title for code in codes for title in tabular.titles(code)]
        sevenths = [meaning for code in codes for meaning in tabular[code].sevenths.values()]
        vocabulary = Marks().union(*(title_marks(title)[1] for title in (*titles, *sevenths)))
        halves = (title.partition(" with ") for title in titles)
        joined = Marks().union(*(title_marks(rest)[0] - title_marks(head)[1] for head, _, rest in halves))
        leaves = json.dumps(list(_walk(tabular, category, Marks())), default=sorted)
        categories[category] = " ".join(sorted(vocabulary)), " ".join(sorted(joined)), leaves
    return categories


def _walk(tabular: Tabular, code: str, above: Marks) -> Iterator[_Leaf]:
    node = tabular[code]
    inherited = above | title_marks(node.title)[1]
    for child in node.children:
        yield from _walk(tabular, child, inherited)
    if not node.children:
        is_default = bool(_DEFAULT.search(node.title))
        yield from (_Leaf(code, *title_marks(title), inherited, is_default) for title in tabular.titles(code))
