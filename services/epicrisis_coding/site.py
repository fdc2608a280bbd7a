"""A code set that a site trained a classifier for."""

from collections.abc import Sequence

from epicrisis_coding.classifiers import Classifier
from epicrisis_coding.verdicts import Verdict, objection
from epicrisis_shared.notes.context import find_flags
from epicrisis_shared.schemas.codes import Reason, Setting


class SiteSystem:
    def __init__(self, classifier: Classifier) -> None:
        self._classifier, self.manifest, self.release = (
            classifier,
            classifier.manifest,
            classifier.manifest.name,
        )
        self._parents = set(classifier.parents.values())

    def title(self, code: str) -> str | None:
        return self._classifier.titles.get(code)

    def is_billable(self, code: str) -> bool:
        return code not in self._parents

    def code(self, text: str, language: str, setting: Setting, count: int) -> list[Verdict]:
        """The best `count`, and any other above the threshold."""
        found = self._classifier.classify(text)
        passing = int((found.scores >= self._classifier.threshold).sum())
        verdicts = [
            Verdict(
                self.manifest.labels[label], float(found.scores[label]), "low_score", found.evidence(label)
            )
            for label in found.best(max(count, passing))
        ]
        for verdict in verdicts[:passing]:
            verdict.reason = _judge(text, verdict.evidence, language, setting)
        return verdicts


def _judge(text: str, evidence: Sequence[tuple[int, int]], language: str, setting: Setting) -> Reason:
    """The site's own labels decide, unless the note takes back all the evidence."""
    objections = [objection(flags, setting) for flags in find_flags(text, sorted(evidence), language) or ()]
    return objections[0] if objections and objections[0] and all(objections) else "documented"
