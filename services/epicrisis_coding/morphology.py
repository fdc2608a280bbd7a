"""ICD-O-3 morphology. A code is a histology, a behaviour, perhaps a grade, and `/H` if the note says more."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np

from epicrisis_coding.candidates import Candidate, Features, Pool, Queries
from epicrisis_coding.classifiers import Classifier
from epicrisis_coding.learned import LearnedSystem
from epicrisis_coding.ranker import Finding, Ranked
from epicrisis_coding.reading import Reading
from epicrisis_coding.verdicts import Ledger, Verdict, objection
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.pagerank import pagerank
from epicrisis_shared.schemas.codes import Setting
from epicrisis_shared.search.embedder import Embedder

CODE = re.compile(r"(\d{4})/(\d)(\d?)(/H|)")
THRESHOLD = 0.3

_HISTOLOGIES, _ENDINGS = 3, 3
_WITHOUT_METASTASIS = re.compile(r"[cpy]*m0 ")


def parts_of(code: str) -> list[str]:
    """The labels of the classifier, which rates each part of a mention's code apart."""
    histology, behaviour, grade, detail = CODE.findall(code)[0]
    return [histology, f"behaviour {behaviour}", f"grade {grade}", f"detail {detail}"]


class IcdO3(LearnedSystem):
    mention_type = "morphology"
    release = "3.1"

    def __init__(
        self, bundle: Bundle, classifier: Classifier, embedder: Embedder, titles: Mapping[str, str]
    ) -> None:
        super().__init__(bundle, classifier, embedder)
        self._titles = titles

    def title(self, code: str) -> str | None:
        """Or that of the code without its `/H`, and then without its grade."""
        forms = (code, code.removesuffix("/H"), code[: len("8140/3")])
        return next(filter(None, map(self._titles.get, forms)), None)

    def candidates(self, reading: Reading) -> list[Candidate]:
        pool = Pool(reading)
        pool.recall(reading.runs(), self._memory)
        if queries := pool.queries(list(reading.mentions), self._embedder):
            pool.remember_alike(queries, self._memory)
            self._compose(pool, queries)
            _add_coherence(list(pool))
        return pool.finish(lambda code: self._memory.describe(code) | _describe(code))

    def judge(
        self, reading: Reading, findings: Sequence[Finding], codes: dict[str, Ranked], setting: Setting
    ) -> list[Verdict]:
        ledger = Ledger(reading, codes)
        mentions = defaultdict(list)
        for finding in findings:
            parts, code = finding.candidate.parts, finding.candidate.code
            if finding.candidate.chance >= THRESHOLD or parts[0] in reading.mentions:
                is_staged_out = _WITHOUT_METASTASIS.fullmatch(reading.note.key(parts[0]))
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
        labels = self._classifier.manifest.labels
        for places in queries.places:
            scores = self._classifier.classify(pool.reading.note.wording(places[0][0])).scores
            chances = defaultdict(float, zip(labels, scores.tolist(), strict=True))
            known = sorted(by_parts[places[0]], key=lambda each: -each.features.get("example", 1))
            likeness = {each.code[:4]: each.features.get("example", 1) for each in reversed(known)}
            histologies = {
                *sorted(likeness, key=lambda each: -likeness[each])[:_HISTOLOGIES],
                max(filter(str.isdigit, labels), key=chances.__getitem__),
            }
            behaviours, grades, details = (
                [label for label in labels if label.startswith(part)] for part in "bgd"
            )
            endings = sorted(
                ((b, g, d) for b in behaviours for g in grades for d in details),
                key=lambda ending: -math.prod(map(chances.__getitem__, ending)),
            )[:_ENDINGS]
            composed = [
                f"{histology}/{''.join(label.partition(' ')[2] for label in ending)}"
                for histology in sorted(histologies)
                for ending in endings
            ]
            for code in dict.fromkeys([*(each.code for each in known), *composed]):
                rated = [chances[part] for part in parts_of(code)]
                features = dict(zip(("histology", "behaviour", "grade", "detail"), rated, strict=True))
                features |= {
                    "ending": math.prod(rated[1:]),
                    "whole": math.sqrt(math.prod(rated)),
                    "histology_likeness": likeness.get(code[:4], 0) ** 4,
                    "histology_closeness": (1 + likeness.get(code[:4], 0) - max(likeness.values(), default=0))
                    ** 8,
                }
                for parts in places:
                    pool.add(parts, code, features)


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
    _, behaviour, grade, detail = CODE.findall(code)[0]
    return {
        f"behaviour_{behaviour}": 1,
        "has_grade": bool(grade),
        "has_detail": bool(detail),
        "is_general": code.startswith("800"),
    }
