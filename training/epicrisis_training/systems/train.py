"""From a recipe to the bundles of the built-in systems."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from tqdm import tqdm

from epicrisis_coding.candidates import Candidate
from epicrisis_coding.classifiers import Classifier
from epicrisis_coding.icd.names import Names
from epicrisis_coding.icd.system import Icd10Cm
from epicrisis_coding.learned import CLASSIFIER_SUFFIX, EMBEDDER, TASK, LearnedSystem
from epicrisis_coding.tumours.endings import CODE, Morphology
from epicrisis_coding.tumours.system import IcdO3
from epicrisis_coding.tumours.titles import read_morphology_titles
from epicrisis_concepts.service import ConceptFinder
from epicrisis_shared.bundle import Bundle, Manifest, write_bundle
from epicrisis_shared.cache import CacheSettings
from epicrisis_shared.schemas.codes import BUILT_IN_LANGUAGES, ICD_10_CM, ICD_O_3
from epicrisis_shared.schemas.concepts import MentionsRequest
from epicrisis_shared.search.embedder import Embedder
from epicrisis_shared.spans import Span
from epicrisis_training.coder.train import train_linear
from epicrisis_training.systems.embedding import train_names
from epicrisis_training.systems.lessons import Lesson, Tag, find_evidence, label_phrase, read_lessons
from epicrisis_training.systems.ranking import train_ranker
from epicrisis_training.systems.recipe import Recipe, System
from epicrisis_training.systems.remembering import Tally

_MOST_COPIES = 3


def train_systems(recipe: Recipe, root: Path, out: Path) -> None:
    """Keeps an embedder that `out` already holds."""
    if not (out / EMBEDDER).exists():
        train_names(recipe, root, out / EMBEDDER)
    settings = CacheSettings()
    embedder = Embedder(Bundle.open(out / EMBEDDER), settings)
    tag = partial(_tag, ConceptFinder(settings=settings))
    DiagnosisTrainer(recipe, root, embedder, partial(tag, Icd10Cm.mention_type)).train(out / ICD_10_CM)
    MorphologyTrainer(recipe, root, embedder, partial(tag, IcdO3.mention_type)).train(out / ICD_O_3)


def _tag(finder: ConceptFinder, kind: str, text: str, language: str) -> list[Span]:
    found = finder.mentions(MentionsRequest(text=text, language=language)).mentions
    return [Span(each.start, each.end, kind, each.score) for each in found if each.type == kind]


class SystemTrainer(ABC):
    lessons: list[Lesson]
    tally: Tally

    def __init__(self, recipe: Recipe, system: System, languages: Sequence[str], embedder: Embedder) -> None:
        self.recipe, self.embedder = recipe, embedder
        self.manifest = Manifest(
            task=TASK,
            name=system.name,
            languages=list(languages),
            labels=[],
            recipe=recipe.model_dump(mode="json", include={"folds", "hidden"})
            | system.model_dump(mode="json"),
            seed=recipe.seed,
            training_data=[source.credit for source in (*system.mentions, *system.notes)],
        )

    def train(self, out: Path) -> None:
        examples = self.cross_fit()
        self._write_classifier(self.lessons, out.with_name(out.name + CLASSIFIER_SUFFIX))
        with write_bundle(out, self.manifest) as draft:
            self.tally.save(range(len(self.lessons)), draft, self.embedder)
            train_ranker(examples, self._is_right, self.recipe.hidden, self.recipe.seed, draft.folder)

    def cross_fit(self) -> list[tuple[Lesson, list[Candidate]]]:
        """Each note's candidates, from a system that has seen neither it nor its translation."""
        folds = [self._fold(number, lesson) for number, lesson in enumerate(self.lessons)]
        examples = []
        for fold in tqdm(range(self.recipe.folds), self.manifest.name):
            among = [number for number, own in enumerate(folds) if own != fold]
            with TemporaryDirectory() as scratch:
                memory, classifier = Path(scratch, "memory"), Path(scratch, "classifier")
                self._write_classifier([self.lessons[number] for number in among], classifier)
                with write_bundle(memory, self.manifest.model_copy()) as draft:
                    self.tally.save(among, draft, self.embedder)
                system = self._open(Bundle.open(memory), Classifier(Bundle.open(classifier), CacheSettings()))
                held = (lesson for lesson, own in zip(self.lessons, folds, strict=True) if own == fold)
                examples += [
                    (lesson, system.candidates(lesson.reading, lesson.reading.whole)) for lesson in held
                ]
        return examples

    def _fold(self, number: int, lesson: Lesson) -> int:
        return number % self.recipe.folds

    def _write_classifier(self, lessons: Sequence[Lesson], out: Path) -> None:
        own = self.manifest
        train_linear(
            self._texts(lessons),
            out,
            name=own.name + CLASSIFIER_SUFFIX,
            languages=own.languages,
            credits=own.training_data,
        )

    @abstractmethod
    def _texts(self, lessons: Sequence[Lesson]) -> Iterable[tuple[str, Sequence[str]]]:
        """What the classifier learns from."""

    @abstractmethod
    def _open(self, memory: Bundle, classifier: Classifier) -> LearnedSystem: ...

    @abstractmethod
    def _is_right(self, lesson: Lesson, candidate: Candidate) -> bool: ...


class DiagnosisTrainer(SystemTrainer):
    def __init__(self, recipe: Recipe, root: Path, embedder: Embedder, tag: Tag) -> None:
        super().__init__(recipe, recipe.icd_10_cm, BUILT_IN_LANGUAGES[ICD_10_CM], embedder)
        self._names = Names(embedder, CacheSettings().cache_dir)
        self.lessons = list(read_lessons(recipe.icd_10_cm, root, tag, self._names.tabular.__contains__))
        find_evidence(self.lessons, self._names.tabular.title, embedder)
        self.tally = Tally(self.lessons, self._names.phrases, ())

    def _fold(self, number: int, lesson: Lesson) -> int:
        return Random(f"{self.recipe.seed} {sorted(lesson.codes)}").randrange(self.recipe.folds)

    def _texts(self, lessons: Sequence[Lesson]) -> Iterable[tuple[str, Sequence[str]]]:
        return [(lesson.reading.note.text, sorted(lesson.codes)) for lesson in lessons]

    def _open(self, memory: Bundle, classifier: Classifier) -> LearnedSystem:
        return Icd10Cm(memory, classifier, self.embedder, self._names)

    def _is_right(self, lesson: Lesson, candidate: Candidate) -> bool:
        return candidate.code in lesson.codes


class MorphologyTrainer(SystemTrainer):
    def __init__(self, recipe: Recipe, root: Path, embedder: Embedder, tag: Tag) -> None:
        super().__init__(recipe, recipe.icd_o_3, BUILT_IN_LANGUAGES[ICD_O_3], embedder)
        self.manifest.training_data += [table.credit for table in recipe.morphology_titles]
        self.lessons = list(read_lessons(recipe.icd_o_3, root, tag, CODE.fullmatch))
        self._titles = [
            # SAI is the Spanish for NOS, which no report writes.
            label_phrase(code, title.replace(", SAI", ""), "es")
            for table in recipe.morphology_titles
            for code, title in read_morphology_titles(table.locate(root)).items()
        ]
        self.tally = Tally(self.lessons, None, self._titles)

    def _texts(self, lessons: Sequence[Lesson]) -> Iterable[tuple[str, Sequence[str]]]:
        phrases = [*self._titles, *(each for lesson in lessons for each in lesson.phrases)]
        counts = Counter((each.wording.lower(), each.code) for each in phrases)
        return [
            (text, Morphology.of(code).labels())
            for (text, code), count in counts.items()
            for _ in range(min(count, _MOST_COPIES))
        ]

    def _open(self, memory: Bundle, classifier: Classifier) -> LearnedSystem:
        return IcdO3(memory, classifier, self.embedder, {})

    def _is_right(self, lesson: Lesson, candidate: Candidate) -> bool:
        return any(
            each.code == candidate.code and (each.words,) == candidate.parts for each in lesson.phrases
        )
