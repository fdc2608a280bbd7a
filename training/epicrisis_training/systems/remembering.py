"""Counts how each phrase and code has fared in the training notes, or in some of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from epicrisis_coding.memory import Counts, save_memory
from epicrisis_coding.phrases import PhraseTable
from epicrisis_coding.reading import Stretches
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.search.embedder import Embedder
from epicrisis_training.systems.lessons import Labelled, Lesson

Pair = tuple[int, str]


class Tally:
    """Serving has `names` beside the memory. `titles` are phrases to remember that no note labels."""

    def __init__(
        self, lessons: Sequence[Lesson], names: PhraseTable | None, titles: Sequence[Labelled]
    ) -> None:
        self._lessons, self._titles = lessons, titles
        labelled = [*titles, *(each for lesson in lessons for each in lesson.phrases)]
        self._labelled, self._names = (
            PhraseTable.build({(each.hash, each.code): [1] for each in labelled}),
            names,
        )
        self._named: set[Pair] = set()
        self._sightings = [self._sight(lesson) for lesson in lessons]

    def save(self, among: Iterable[int], draft: Bundle, embedder: Embedder) -> None:
        """Writes the memory that these lessons alone would leave."""
        counts: dict[Pair, list[int]] = defaultdict(lambda: list(Counts()))
        examples = Counter({(each.wording.lower(), each.code): 0 for each in self._titles})
        notes = Counter[str]()
        for each in self._titles:
            counts[each.hash, each.code][0] = 1
        for number in among:
            lesson = self._lessons[number]
            notes.update(lesson.codes)
            examples.update(sorted({(each.wording.lower(), each.code) for each in lesson.phrases}))
            for pair in {(each.hash, each.code) for each in lesson.phrases}:
                counts[pair][0] += 1
            for column, pairs in zip((1, 3), self._sightings[number], strict=True):
                for pair in pairs:
                    counts[pair][column] += 1
                    counts[pair][column + 1] += pair[1] in lesson.codes
        kept = {pair: Counts._make(row) for pair, row in counts.items() if row[0] or pair in self._named}
        save_memory(draft, kept, examples, notes, embedder)

    def _sight(self, lesson: Lesson) -> tuple[set[Pair], set[Pair]]:
        """The phrases that stand whole in the note, and those that stand only in two parts."""
        reading, runs = lesson.reading, lesson.reading.runs(lesson.reading.whole)
        whole = self._find(runs)
        heads = {*(runs.parts(place)[0] for place in whole.values()), *reading.mentions}
        return set(whole), self._find(reading.pairs(heads)).keys() - whole.keys()

    def _find(self, stretches: Stretches) -> dict[Pair, int]:
        found = {}
        for table in filter(None, (self._labelled, self._names)):
            for place, code, _ in table.find(stretches.hashes):
                found[pair := (int(stretches.hashes[place]), code)] = place
                if table is self._names:
                    self._named.add(pair)
        return found
