"""What terminologies teach a tagger: the words of their names, and more names than any corpus mentions."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from random import Random

from epicrisis_concepts.sources.packaged import PACKAGED
from epicrisis_shared.errors import ConfigurationError
from epicrisis_training.documents import Piece, map_label

_SHARE_OF_SWAPS = 0.5
_MOST_WORDS = 5


class Terms:
    def __init__(self, terminologies: Sequence[str], labels: Mapping[str, str], types: Sequence[str]) -> None:
        if not set(terminologies) <= set(PACKAGED):
            raise ConfigurationError(f"The default terminologies are {', '.join(PACKAGED)}.")
        sources = [PACKAGED[name]() for name in terminologies]
        self.credits = [credit for source in sources for credit in source.credits]
        self._labels = labels
        groups: dict[tuple[str, int, str], list[list[str]]] = defaultdict(list)
        for number, source in enumerate(sources):
            for entry in source.entries:
                if names := [name for name in entry.names if _reads_as_prose(name)]:
                    groups[map_label(entry.type, labels), number, entry.type].append(names)
        # For each type, the names of each concept of each source. Large sources must not drown small ones.
        self._names = {kind: [g for key, g in groups.items() if key[0] == kind] for kind in types}

    def word_lists(self) -> list[list[str]]:
        """For each type: words that are a name, that end one, that stand in one, and that stand in many."""
        lists = []
        for groups in filter(None, self._names.values()):
            names = [name.lower().split() for group in groups for concept in group for name in concept]
            counts = Counter(word for words in names for word in words if word.isalpha())
            lists += [
                [words[0] for words in names if len(words) == 1 and words[0].isalpha()],
                [words[-1] for words in names if words[-1].isalpha()],
                list(counts),
                [word for word, count in counts.items() if count >= 20],
            ]
        return lists

    def draw(self, label: str, random: Random) -> Piece | None:
        """A name for a mention with this label, some of the time."""
        groups = self._names.get(map_label(label, self._labels))
        if not groups or random.random() > _SHARE_OF_SWAPS:
            return None
        [group] = random.choices(groups, [len(group) ** 0.5 for group in groups])
        name = random.choice(random.choice(group))
        return Piece(name.lower() if len(name) > 5 and random.random() < 0.85 else name, label)


def _reads_as_prose(name: str) -> bool:
    words = name.replace("-", " ").split()
    is_plain = all(word.removesuffix("'s").isalnum() for word in words)
    return (
        is_plain
        and 0 < len(words) <= _MOST_WORDS
        and not {"other", "unspecified", "nos"} & set(name.lower().split())
    )
