"""ICD-O-3: where its candidates come from, and which are assigned."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from itertools import chain, product, zip_longest

import numpy as np

from epicrisis_coding.candidates import Candidate, Features, Pool, Queries
from epicrisis_coding.classifiers import Classifier
from epicrisis_coding.findings import Finding
from epicrisis_coding.learned import LearnedSystem
from epicrisis_coding.ranker import Ranked
from epicrisis_coding.reading import Reading
from epicrisis_coding.tumours.endings import (
    GRADING,
    METASTATIC,
    WITHOUT_METASTASIS,
    Morphology,
    is_metastatic,
    stated_grade,
)
from epicrisis_coding.verdicts import Ledger, Verdict, objection
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.pagerank import pagerank
from epicrisis_shared.schemas.codes import Setting
from epicrisis_shared.search.embedder import Embedder

_HISTOLOGIES, _ENDINGS, _REACH = 4, 5, 12
_LEAST_IF_TAGGED, _LEAST_OTHERWISE = 0.2, 0.3


class IcdO3(LearnedSystem):
    mention_type = "morphology"
    release = "3.1"

    def __init__(
        self, bundle: Bundle, classifier: Classifier, embedder: Embedder, titles: Mapping[str, str]
    ) -> None:
        super().__init__(bundle, classifier, embedder)
        self._titles = titles
        self._values = defaultdict(list)
        for part, _, value in (label.partition(" ") for label in classifier.manifest.labels):
            self._values[part].append(value)

    def title(self, code: str) -> str | None:
        """Or that of the code without its `/H`, and then without its grade."""
        forms = (code, code.removesuffix("/H"), code[: len("8140/3")])
        return next(filter(None, map(self._titles.get, forms)), None)

    def candidates(self, reading: Reading, window: range) -> list[Candidate]:
        pool = Pool(reading, window)
        pool.recall(reading.runs(window), self._memory)
        if queries := pool.queries(list(_phrases(pool)), self._embedder):
            pool.remember_alike(queries, self._memory)
            self._compose(pool, queries)
            _add_coherence(list(pool))
        return pool.finish(lambda code: self._memory.describe(code) | _describe(code))

    def judge(
        self, reading: Reading, findings: Sequence[Finding], codes: dict[str, Ranked], setting: Setting
    ) -> list[Verdict]:
        ledger = Ledger(reading, codes)
        mentions: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for finding in findings:
            parts, code = finding.candidate.parts, finding.candidate.code
            if finding.candidate.chance >= (
                _LEAST_IF_TAGGED if parts[0] in reading.mentions else _LEAST_OTHERWISE
            ):
                is_staged_out = Morphology.of(code).behaviour == METASTATIC and WITHOUT_METASTASIS.search(
                    reading.note.key(parts[0])
                )
                reason = "negated" if is_staged_out else objection(finding.flags, setting)
                ledger.enter(Verdict(code, 0, reason or "documented"))
                mentions[code] += reading.spans(parts)
        # A registry wants each mention normalised, affirmed or not.
        for code, spans in mentions.items():
            ledger[code].evidence = spans
        return ledger.verdicts()

    def _compose(self, pool: Pool, queries: Queries) -> None:
        """Joins a mention's likely histologies to its likely endings, which no example need share."""
        by_parts = defaultdict(list)
        for each in pool:
            by_parts[each.parts].append(each)
        for key, places in zip(queries.keys, queries.places, strict=True):
            scores = self._classifier.classify(pool.reading.note.wording(places[0][0])).scores
            chances = defaultdict(float, zip(self._classifier.manifest.labels, scores.tolist(), strict=True))
            known = sorted(by_parts[places[0]], key=lambda each: -each.features.get("example", 1))
            likeness: dict[str, float] = {}
            for each in known:
                likeness.setdefault(each.code[:4], each.features.get("example", 1))
            histologies = [*list(likeness)[:_HISTOLOGIES], self._likeliest("histology", chances)[0]]
            grade, has_spread = stated_grade(key), is_metastatic(key)
            endings = self._endings(chances)
            endings += [
                (METASTATIC if has_spread else behaviour, grade, detail)
                for behaviour, _, detail in endings[:2]
            ]
            composed = (Morphology(histology, *ending) for histology in histologies for ending in endings)
            for code in dict.fromkeys([*(Morphology.of(each.code) for each in known), *composed]):
                rated = [chances[label] for label in code.labels()]
                own = likeness.get(code.histology, 0)
                features = dict(zip(code._fields, rated, strict=True)) | {
                    "ending": math.prod(rated[1:]),
                    "whole": math.sqrt(math.prod(rated)),
                    "histology_likeness": own**4,
                    "histology_closeness": (1 + own - max(likeness.values(), default=0)) ** 8,
                    "grade_is_stated": bool(grade),
                    "grade_agrees": code.grade == grade,
                    "spread_is_stated": has_spread,
                    "spread_agrees": (code.behaviour == METASTATIC) == has_spread,
                }
                for parts in places:
                    pool.add(parts, code.code, features)

    def _likeliest(self, part: str, chances: Mapping[str, float]) -> list[str]:
        return sorted(self._values[part], key=lambda value: -chances[f"{part} {value}"])

    def _endings(self, chances: Mapping[str, float]) -> list[tuple[str, ...]]:
        parts = Morphology._fields[1:]
        endings = product(*(self._likeliest(part, chances)[:3] for part in parts))
        return nlargest(
            _ENDINGS,
            endings,
            lambda ending: math.prod(
                chances[f"{part} {value}"] for part, value in zip(parts, ending, strict=True)
            ),
        )


def _phrases(pool: Pool) -> Iterator[range]:
    """The mentions, and longer readings of each: with the words after it, its grade, or the next mention."""
    reading, keys = pool.reading, pool.reading.note.keys
    for words, following in zip_longest(pool.mentions, pool.mentions[1:]):
        yield from (words, reading.extended(words))
        after = range(words.stop, min(words.stop + _REACH, reading.sentence_of(words[-1]).stop))
        if following and following.start in after:
            yield range(words.start, following.stop)
        if graded := [word for word in after if GRADING.fullmatch(keys[word])]:
            # The grade's number may follow.
            yield from (
                range(words.start, stop) for stop in range(graded[0] + 1, min(graded[0] + 3, after.stop) + 1)
            )


def _add_coherence(candidates: Sequence[Candidate]) -> None:
    """A report is mostly about one tumour. PageRank joins its mentions through their histologies."""
    links = [((each.parts, each.code[:4]), (each.code[:4], each.code[:3])) for each in candidates]
    edges = list(dict.fromkeys(chain.from_iterable(links)))
    nodes = {node: number for number, node in enumerate(dict.fromkeys(chain.from_iterable(edges)))}
    restart = np.zeros(len(nodes))
    for each in candidates:
        restart[nodes[each.code[:4]]] += (
            each.features.get("example_near", 0) * each.features.get("example_rank", 0) + 1e-6
        )
    ranks = pagerank([(nodes[a], nodes[b]) for a, b in edges], restart)
    best: dict[object, float] = defaultdict(float)
    for each in candidates:
        best[each.parts] = max(best[each.parts], ranks[nodes[each.code[:4]]])
    for each in candidates:
        each.features["pagerank"] = math.sqrt(ranks[nodes[each.code[:4]]] / best[each.parts])


def _describe(code: str) -> Features:
    _, behaviour, grade, detail = Morphology.of(code)
    return {
        f"behaviour_{behaviour}": 1,
        "has_grade": bool(grade),
        "has_detail": bool(detail),
        "is_general": code.startswith("800"),
    }
