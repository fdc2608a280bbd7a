"""What the built-in systems share: from candidates, through the ranker, to findings and codes."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cached_property

from epicrisis_coding.candidates import Candidate
from epicrisis_coding.classifiers import Classifier
from epicrisis_coding.findings import Finding, choose_findings
from epicrisis_coding.memory import Memory
from epicrisis_coding.ranker import LEAST_CHANCE, NETWORKS, Network, Ranked, gather_codes
from epicrisis_coding.reading import Reading
from epicrisis_coding.verdicts import Verdict
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.schemas.codes import Setting
from epicrisis_shared.search.embedder import Embedder
from epicrisis_shared.spans import Span

TASK = "code-system"
EMBEDDER, CLASSIFIER_SUFFIX = "embedder", "-classifier"
"""In the folder of the built-in systems, each has a bundle of its own name, and one for its classifier."""


class LearnedSystem(ABC):
    mention_type: str
    release: str

    def __init__(self, bundle: Bundle, classifier: Classifier, embedder: Embedder) -> None:
        self.manifest, self._bundle = bundle.manifest, bundle
        self._memory, self._classifier, self._embedder = Memory(bundle), classifier, embedder

    def code(self, text: str, language: str, mentions: Sequence[Span], setting: Setting) -> list[Verdict]:
        reading = Reading(text, language, (each for each in mentions if each.type == self.mention_type))
        candidates = list(self._rated(reading))
        findings = choose_findings(candidates, reading)
        codes = gather_codes(candidates, findings)
        scores = self._networks[1].chances([each.features for each in codes.values()])
        for ranked, score in zip(codes.values(), scores, strict=True):
            ranked.score = score
        return self.judge(reading, findings, codes, setting)

    @abstractmethod
    def title(self, code: str) -> str | None: ...

    def is_billable(self, code: str) -> bool:
        return True

    @abstractmethod
    def candidates(self, reading: Reading, window: range) -> list[Candidate]: ...

    @abstractmethod
    def judge(
        self, reading: Reading, findings: Sequence[Finding], codes: dict[str, Ranked], setting: Setting
    ) -> list[Verdict]: ...

    def _rated(self, reading: Reading) -> Iterator[Candidate]:
        """Only a code's best candidate needs its features any longer."""
        best: dict[str, Candidate] = {}
        for window in reading.windows():
            self._networks[0].rate(candidates := self.candidates(reading, window))
            for each in (each for each in candidates if each.chance >= LEAST_CHANCE):
                rival = best.setdefault(each.code, each)
                if each.chance > rival.chance:
                    best[each.code], rival.features = each, {}
                elif each is not rival:
                    each.features = {}
                yield each

    @cached_property
    def _networks(self) -> list[Network]:
        """Training asks for candidates before there are any."""
        return [Network.load(self._bundle.file(name)) for name in NETWORKS]
