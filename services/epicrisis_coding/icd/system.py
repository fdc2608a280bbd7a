"""ICD-10-CM: where its candidates come from."""

import math
from collections.abc import Sequence

from epicrisis_coding.candidates import Candidate, Features, Pool, Queries
from epicrisis_coding.classifiers import Classification, Classifier
from epicrisis_coding.findings import Finding
from epicrisis_coding.icd.assigning import Assignment, Rules
from epicrisis_coding.icd.combinations import Combiner
from epicrisis_coding.icd.history import History
from epicrisis_coding.icd.marks import Marks
from epicrisis_coding.icd.names import WITH, Names, Wording
from epicrisis_coding.icd.surroundings import marks_around
from epicrisis_coding.learned import LearnedSystem
from epicrisis_coding.ranker import Ranked
from epicrisis_coding.reading import Parts, Reading, Stretches
from epicrisis_coding.verdicts import Verdict
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.schemas.codes import Setting
from epicrisis_shared.search.embedder import Embedder

_NEIGHBOURS, _CODES_A_QUERY = 10, 8
_CLASSIFIED = 15


class Icd10Cm(LearnedSystem):
    mention_type = "disease"

    def __init__(self, bundle: Bundle, classifier: Classifier, embedder: Embedder, names: Names) -> None:
        super().__init__(bundle, classifier, embedder)
        self._names, self._specifier = names, names.specifier
        self._rules = Rules(names.tabular, self._specifier, History(names), Combiner(names))
        self._labels = {code: number for number, code in enumerate(classifier.manifest.labels)}
        self.release = names.tabular.release

    def title(self, code: str) -> str:
        return self._names.tabular.title(code)

    def is_billable(self, code: str) -> bool:
        return self._names.tabular.is_billable(code)

    def candidates(self, reading: Reading, window: range) -> list[Candidate]:
        pool = Pool(reading, window)
        self._match(pool, reading.runs(window))
        self._match(pool, reading.pairs(pool.heads()))
        if queries := pool.queries([*pool.mentions, *map(reading.extended, pool.mentions)], self._embedder):
            pool.add_alike(queries, "name", self._search(queries))
            pool.remember_alike(queries, self._memory)
        self._specify(pool)
        start, end = reading.note.span(window)
        classification = self._classifier.classify(reading.note.text[start:end])
        self._classify(pool, classification, start)
        return pool.finish(lambda code: self._describe(code, classification))

    def judge(
        self, reading: Reading, findings: Sequence[Finding], codes: dict[str, Ranked], setting: Setting
    ) -> list[Verdict]:
        return Assignment(self._rules, reading, codes, setting).judge(findings)

    def _match(self, pool: Pool, stretches: Stretches) -> None:
        note = pool.reading.note
        for place, code, row in self._names.phrases.find(stretches.hashes):
            parts, name = stretches.parts(place), Wording._make(row)
            if pool.reading.may_mention(parts) and not (
                name.is_acronym and note.forms[parts[0][0]][1:].islower()
            ):
                # Hashes leave out small words, but "cancer with bone metastases" names no bone cancer.
                # Nor is a list a combination.
                words = note.keys[min(each.start for each in parts) : max(each.stop for each in parts)]
                is_name = (name.has_with and ", " not in words) or name.has_with != WITH.isdisjoint(words)
                pool.add(parts, code, {"is_exact": 1, "is_name": is_name, **name._asdict()})
        pool.recall(stretches, self._memory)

    def _search(self, queries: Queries) -> list[dict[str, Features]]:
        found = []
        for neighbours in self._names.index.neighbours(queries.keys, queries.vectors, _NEIGHBOURS):
            codes: dict[str, Features] = {}
            for row, _, spelling, meaning in sorted(
                neighbours, key=lambda each: -2 * each.meaning - each.spelling
            ):
                for code in self._names.codes(row):
                    if code in codes:
                        codes[code]["names"] += 1
                    elif len(codes) < _CODES_A_QUERY:
                        likeness = (2 * meaning + spelling) / 3
                        codes[code] = {
                            "name": likeness,
                            "name_near": likeness**4,
                            "meaning": meaning,
                            "spelling": spelling,
                            "names": 1,
                        }
            found.append(codes)
        return found

    def _specify(self, pool: Pool) -> None:
        """Adds the billable code that each good candidate leads to in its context."""
        said: dict[Parts, Marks] = {}
        for each in list(pool):
            features = each.features
            if "is_exact" in features or 1 in (features.get("name_rank"), features.get("example_rank")):
                if each.parts not in said:
                    said[each.parts] = marks_around(pool.reading, each.parts)
                if (leaf := self._specifier.specify(each.code, said[each.parts])) != each.code:
                    gain = len(
                        (self._specifier.details(leaf) - self._specifier.details(each.code))
                        & said[each.parts]
                    )
                    pool.add(each.parts, leaf, features | {"is_derived": 1, "gains_detail": gain > 0})
                    features |= {"is_outdone": 1, "lacks_detail": gain > 0}

    def _classify(self, pool: Pool, classification: Classification, offset: int) -> None:
        """The classifier's best codes that no phrase names stand on its own evidence."""
        named = {each.code for each in pool}
        for label in classification.best(_CLASSIFIED):
            if (code := self._classifier.manifest.labels[label]) not in named:
                for start, end in classification.evidence(label)[:1]:
                    if words := pool.reading.note.words_in(offset + start, offset + end):
                        pool.add((words,), code, {"is_classified": 1})

    def _describe(self, code: str, classification: Classification) -> Features:
        features = self._memory.describe(code) | {
            "is_billable": self.is_billable(code),
            "depth": len(code) / 8,
            f"letter_{code[0]}": 1,
        }
        if code in self._labels:
            chance = float(classification.scores[self._labels[code]])
            features |= {"classifier": math.sqrt(chance), "classifier_logit": math.log1p(1000 * chance)}
        return features
