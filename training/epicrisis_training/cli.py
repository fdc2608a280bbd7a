"""The `train` and `export` commands. Each imports what it needs only when it runs."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from epicrisis_shared.errors import ConfigurationError
from epicrisis_training.evaluate_command import evaluate
from epicrisis_training.index_command import Names, index
from epicrisis_training.label_option import Labels, label_map

app = typer.Typer()
train = typer.Typer(help="Train a model and write it as a bundle.", no_args_is_help=True)
app.add_typer(train, name="train")
app.command()(index)
app.command()(evaluate)

Out = Annotated[Path, typer.Option(help="The bundle's folder.")]
Name = Annotated[str | None, typer.Option(help="What requests call it. Default: OUT's name.")]
Config = Annotated[Path | None, typer.Option(help="A recipe in TOML.")]
Encoder = Annotated[str | None, typer.Option(help="A Hub model's name or a local folder.")]
Languages = Annotated[
    list[str] | None, typer.Option("--language", help="A language that the model covers. Repeatable.")
]


@train.command()
def ner(
    out: Out,
    data: Annotated[
        list[Path] | None,
        typer.Option(
            help="A corpus; repeatable. If the recipe lists corpora: the folder its paths start from."
        ),
    ] = None,
    dev: Annotated[
        list[Path] | None, typer.Option(help="A corpus to score after each epoch. Repeatable.")
    ] = None,
    config: Config = None,
    label: Labels = None,
    language: Languages = None,
    task: Annotated[str | None, typer.Option(help="The service that takes the bundle.")] = None,
    encoder: Encoder = None,
    epochs: int | None = None,
    seed: int | None = None,
) -> None:
    """Train a token tagger. Run the same command again to resume after an interruption."""
    from epicrisis_training.ner.recipe import Corpus, Recipe

    overrides = {"languages": language, "task": task, "encoder": encoder, "epochs": epochs, "seed": seed}
    recipe, paths, root = Recipe.load(config, overrides), data or [], Path()
    recipe.labels = label_map(label, recipe.labels)
    if recipe.train or recipe.vectors or (recipe.synthetic and recipe.synthetic.prose):
        root = _root(paths)
    else:
        recipe.train = [Corpus(path=path) for path in paths]
    if not recipe.train and not recipe.synthetic:
        raise ConfigurationError("There is nothing to train on. Pass --data.")
    recipe.dev += [Corpus(path=path.resolve()) for path in dev or ()]
    with _train_extra():
        from epicrisis_training.ner.train import train_tagger
    typer.echo(f"Wrote {out}. Scores: {train_tagger(recipe, root, out).scores}")


@train.command()
def embedder(
    out: Out,
    data: Annotated[
        list[Path] | None,
        typer.Option(
            help="A terminology; repeatable. If the recipe lists files: the folder its paths start from."
        ),
    ] = None,
    config: Config = None,
    language: Languages = None,
    encoder: Encoder = None,
    epochs: int | None = None,
    seed: int | None = None,
) -> None:
    """Train a phrase embedder on synonyms. Run the same command again to resume after an interruption."""
    from epicrisis_training.embedder.recipe import Recipe
    from epicrisis_training.recipe import Source

    recipe = Recipe.load(config, {"languages": language, "encoder": encoder, "epochs": epochs, "seed": seed})
    paths, root = data or [], Path()
    if recipe.terminologies or recipe.mentions:
        root = _root(paths)
    else:
        recipe.terminologies = [Source(path=path) for path in paths]
    with _train_extra():
        from epicrisis_training.embedder.train import train_embedder
    typer.echo(f"Wrote {out}. Scores: {train_embedder(recipe, root, out).scores}")


@train.command()
def kgc(
    data: Annotated[
        Path, typer.Option(help="A file of triples, or a folder with train, valid and test files.")
    ],
    out: Out,
    names: Annotated[Path | None, typer.Option(help="A table with the columns id, name and type.")] = None,
    name: Name = None,
    config: Config = None,
    source: Annotated[Names, typer.Option(help="UMLS: keep this source vocabulary. Repeatable.")] = None,
    semantic_group: Annotated[Names, typer.Option(help="UMLS: keep this group. Repeatable.")] = None,
    language: Annotated[Names, typer.Option(help="UMLS: keep names in this language. Repeatable.")] = None,
    epochs: int | None = None,
    seed: int | None = None,
) -> None:
    """Train LowFER on a graph. Run the same command again to resume after an interruption."""
    from epicrisis_concepts.sources import Filters
    from epicrisis_shared.bundle import check_replaceable
    from epicrisis_training.kgc.dataset import PACKAGED_HPO, read_dataset
    from epicrisis_training.kgc.recipe import Recipe
    from epicrisis_training.kgc.report import describe

    recipe = Recipe.load(config, {"name": name, "epochs": epochs, "seed": seed})
    if recipe.leave_graph_out and data != PACKAGED_HPO:
        raise ConfigurationError(f"A recipe with leave_graph_out takes only --data {PACKAGED_HPO}.")
    check_replaceable(out)
    filters = Filters(language or (), source or (), semantic_group or ())
    dataset = read_dataset(data, names, filters, recipe.seed)
    typer.echo(dataset.describe(), err=True)
    with _train_extra():
        from epicrisis_training.kgc.train import train_graph
    typer.echo(f"{describe(train_graph(recipe, dataset, out))}\nWrote {out}.")


@train.command()
def coder(
    data: Annotated[
        list[Path], typer.Option(help="Coded notes: JSONL, a table, or a folder of texts. Repeatable.")
    ],
    out: Out,
    dev: Annotated[
        list[Path] | None, typer.Option(help="Notes to tune on. Repeatable. Default: a share of --data.")
    ] = None,
    titles: Annotated[Path | None, typer.Option(help="A table with the columns code, title, parent.")] = None,
    model: Annotated[
        str | None,
        typer.Option(help="linear (the default), transformer, clstm, slstm, x-transformer or ensemble."),
    ] = None,
    member: Annotated[Names, typer.Option(help="Of an ensemble: a kind, or a bundle. Give two.")] = None,
    name: Name = None,
    config: Config = None,
    language: Languages = None,
    encoder: Encoder = None,
    epochs: int | None = None,
    seed: int | None = None,
) -> None:
    """Train a classifier of codes. Run the same command again to resume after an interruption."""
    from epicrisis_training.coder.dataset import Dataset
    from epicrisis_training.coder.recipe import Recipe
    from epicrisis_training.coder.scoring import CodingScores
    from epicrisis_training.coder.train import train_coder

    overrides = {"model": model, "members": member, "name": name, "languages": language}
    recipe = Recipe.load(config, overrides | {"encoder": encoder, "epochs": epochs, "seed": seed})
    if member and recipe.model != "ensemble":
        raise ConfigurationError("--member goes with --model ensemble.")
    dataset = Dataset.read(recipe, data, dev or (), titles)
    typer.echo(dataset.describe(), err=True)
    with _train_extra():
        manifest = train_coder(recipe, dataset, out)
    scores = CodingScores(**manifest.scores["dev"]).describe()
    typer.echo(f"Dev notes, at the threshold {manifest.settings['threshold']:.3f}:\n{scores}\nWrote {out}.")


@train.command()
def systems(
    config: Annotated[Path, typer.Option(help="A recipe in TOML.")],
    data: Annotated[Path, typer.Option(help="The folder that the recipe's paths start from.")],
    out: Annotated[Path, typer.Option(help="The folder for their bundles.")],
) -> None:
    """Train the built-in systems of /codes, on the mentions of the default taggers."""
    with _train_extra():
        from epicrisis_training.systems.recipe import Recipe
        from epicrisis_training.systems.train import train_systems
    train_systems(Recipe.load(config, {}), data, out)
    typer.echo(f"Wrote {out}.")


@app.command()
def export(
    model: Annotated[str, typer.Argument(help="A Hub name or a local folder.")],
    out: Out,
    language: Annotated[list[str], typer.Option(help="A language that the model covers. Repeatable.")],
    label: Labels = None,
    task: Annotated[
        str, typer.Option(help="deidentify or concepts for a token classifier, or embedder.")
    ] = "deidentify",
) -> None:
    """Turn an existing token classifier, or a sentence-transformers model, into a bundle."""
    if task == "embedder":
        with _train_extra():
            from epicrisis_training.embedder.export import convert_embedder
        typer.echo(f"Wrote {out}. Scores: {convert_embedder(model, out, language).scores}")
        return
    with _train_extra():
        from epicrisis_training.ner.convert import convert_classifier
    manifest = convert_classifier(model, out, task, language, label_map(label, {}))
    typer.echo(f"Wrote {out}, which tags {', '.join(manifest.labels)}. Scores: {manifest.scores}")


def _root(paths: list[Path]) -> Path:
    if len(paths) != 1:
        raise ConfigurationError(
            "The recipe lists its files, so give one --data: the folder that holds them."
        )
    return paths[0]


@contextmanager
def _train_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise ConfigurationError(
            f"{error.name} is missing. Install Epicrisis with its `train` extra."
        ) from None
