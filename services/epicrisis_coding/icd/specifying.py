"""From a code and what the note says around it, to the billable code that says the most of that."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from epicrisis_coding.icd.marks import Marks, title_marks
from epicrisis_coding.icd.tabular import Tabular

_DEFAULT = re.compile(r"\b(?:unspecified|other)\b", re.IGNORECASE)
_BOTH = title_marks("bilateral")[0]


class _Leaf(NamedTuple):
    code: str
    needed: Marks
    allowed: Marks
    inherited: Marks
    """With those of the codes above it."""
    is_default: bool


class Specifier:
    def __init__(self, tabular: Tabular) -> None:
        self._tabular = tabular
        self._leaves, self.vocabulary = cache(self._read_leaves), cache(self._read_vocabulary)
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
        tabular, leaves = self._tabular, []
        for code in tabular.below(category):
            if not (node := tabular[code]).children:
                above = [
                    title_marks(tabular[name].title)[1] for name in tabular.lineage(code) if " " not in name
                ]
                is_default = bool(_DEFAULT.search(node.title))
                leaves += [
                    _Leaf(code, *title_marks(title), Marks().union(*above), is_default)
                    for title in tabular.titles(code)
                ]
        return leaves

    def _read_vocabulary(self, category: str) -> Marks:
        leaves = self._leaves(category)
        sevenths = {meaning for leaf in leaves for meaning in self._tabular[leaf.code].sevenths.values()}
        return Marks().union(*(leaf.allowed for leaf in leaves), *(title_marks(each)[1] for each in sevenths))
