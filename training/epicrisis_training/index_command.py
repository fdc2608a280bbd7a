"""The `index` command. It needs no torch."""

from pathlib import Path
from typing import Annotated, Any

import typer

from epicrisis_shared.errors import ConfigurationError

Names = list[str] | None


def index(
    file: Annotated[
        Path, typer.Argument(help="A terminology's file, or the folder of a SNOMED CT or UMLS release.")
    ],
    out: Annotated[Path, typer.Option(help="The bundle's folder.")],
    name: Annotated[
        str | None, typer.Option(help="What requests call it. Default: the folder's name.")
    ] = None,
    format: Annotated[
        str | None, typer.Option(metavar="obo|mesh|snomed|umls|csv|tsv", help="Default: as the files show.")
    ] = None,
    language: Annotated[
        Names, typer.Option(help="SNOMED CT and UMLS: keep this language. Repeatable.")
    ] = None,
    source: Annotated[Names, typer.Option(help="UMLS: keep this source vocabulary. Repeatable.")] = None,
    semantic_group: Annotated[
        Names, typer.Option(help="UMLS: keep this group, such as DISO. Repeatable.")
    ] = None,
    mentions: Annotated[
        list[Path] | None, typer.Option(help="A corpus whose mentions become synonyms. Repeatable.")
    ] = None,
    embedder: Annotated[
        Path | None, typer.Option(help="An embedder's bundle in place of the default.")
    ] = None,
) -> None:
    """Index a terminology for /concepts."""
    from epicrisis_concepts.catalogue import DEFAULT_EMBEDDER
    from epicrisis_concepts.indexing import write_terminology
    from epicrisis_concepts.sources import Filters, read_terminology
    from epicrisis_shared.bundle import Bundle, check_replaceable
    from epicrisis_shared.cache import CacheSettings
    from epicrisis_shared.search.embedder import Embedder
    from epicrisis_training.synonyms import add_mentions

    check_replaceable(out)
    model = Bundle.open(embedder or DEFAULT_EMBEDDER)
    if model.manifest.task != "embedder":
        raise ConfigurationError(f"{embedder} is not an embedder: its task is {model.manifest.task!r}.")
    stated: Any = format
    terminology = read_terminology(file, stated, Filters(language or (), source or (), semantic_group or ()))
    if mentions:
        counts = add_mentions(terminology, mentions)
        typer.echo(
            f"Added {counts.added:,} mentions. Skipped {counts.composite:,} that name several concepts, "
            f"and {counts.unmatched:,} whose id fits none."
        )
    manifest = write_terminology(
        terminology, name or out.resolve().name, Embedder(model, CacheSettings()), out
    )
    sizes = manifest.scores
    typer.echo(f"Wrote {out}: {sizes['concepts']:,} concepts with {sizes['names']:,} distinct names.")
