"""The `evaluate` command. It imports what it needs only when it runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from epicrisis_shared.errors import ConfigurationError
from epicrisis_training.label_option import Labels, label_map

if TYPE_CHECKING:
    from epicrisis_shared.bundle import Bundle


def evaluate(
    data: Annotated[
        list[Path], typer.Option(help="A labelled corpus, coded notes, or a file of triples. Repeatable.")
    ],
    model: Annotated[Path | None, typer.Option(help="The bundle of a tagger, a coder or a graph.")] = None,
    system: Annotated[str | None, typer.Option(help="In place of --model: icd-10-cm or icd-o-3.")] = None,
    label: Labels = None,
    submission: Annotated[
        Path | None,
        typer.Option(help="For a coder's rankings, as CodiEsp and CANTEMIST take them."),
    ] = None,
    json: Annotated[bool, typer.Option("--json", help="Print JSON in place of a table.")] = False,
) -> None:
    """Score a tagger per type, a coder by MAP and F1, or a graph per relation."""
    from epicrisis_shared.bundle import Bundle

    if (model is None) == (system is None):
        raise ConfigurationError("Give either --model or --system.")
    bundle = Bundle.open(model) if model else None
    if bundle is None or bundle.manifest.task == "coder":
        typer.echo(_score_coder(bundle or str(system), data, submission, json))
    elif submission:
        raise ConfigurationError("Only a coder writes a --submission.")
    elif bundle.manifest.task == "kgc":
        from epicrisis_training.kgc.report import evaluate_files

        typer.echo(evaluate_files(bundle, data, json))
    else:
        typer.echo(_score_tagger(bundle, data, label, json))


def _score_coder(coder: Bundle | str, data: list[Path], submission: Path | None, as_json: bool) -> str:
    from epicrisis_coding.classifiers import Classifier
    from epicrisis_shared.runner import RunnerSettings
    from epicrisis_training.coder.evaluation import evaluate_coder, ranker_of
    from epicrisis_training.coder.notes import read_all
    from epicrisis_training.systems.evaluation import system_ranker

    if isinstance(coder, str):
        ranker, keep_case = system_ranker(coder), False
    else:
        ranker = ranker_of(Classifier(coder, RunnerSettings()))
        keep_case = coder.manifest.recipe.get("keep_case", False)
    scores = evaluate_coder(ranker, read_all(data, keep_case), submission)
    return scores.model_dump_json() if as_json else scores.describe()


def _score_tagger(bundle: Bundle, data: list[Path], label: list[str] | None, as_json: bool) -> str:
    """Through the label map that it was trained with."""
    from epicrisis_shared.runner import RunnerSettings
    from epicrisis_shared.tagging.tagger import Tagger
    from epicrisis_training.corpora import read_corpus
    from epicrisis_training.metrics import format_table, score_spans

    labels = label_map(label, bundle.manifest.recipe.get("labels", {}))
    documents = [document.relabelled(labels).normalized() for path in data for document in read_corpus(path)]
    scores = score_spans(documents, Tagger(bundle, RunnerSettings()).tag)
    return scores.model_dump_json() if as_json else format_table(scores)
