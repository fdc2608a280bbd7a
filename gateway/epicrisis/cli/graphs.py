"""The `complete` command: one query, or a review sheet for a whole graph."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

from typer import Option, echo

from epicrisis.cli.commands import Models
from epicrisis_shared.errors import ConfigurationError
from epicrisis_shared.files import cannot
from epicrisis_shared.schemas.kgc import RatedTriple, Support

_COLUMNS = ("kind", "head", "head_name", "relation", "tail", "tail_name", "score", "support", "decision")
_SUPPORT_SHOWN = 3


def complete(
    head: Annotated[str | None, Option(help="An id or a name, to predict its tails.")] = None,
    tail: Annotated[str | None, Option(help="An id or a name, to predict its heads.")] = None,
    relations: Annotated[
        list[str] | None, Option("--relation", help="One for a query. For a sheet: repeatable; default all.")
    ] = None,
    out: Annotated[
        Path | None,
        Option(help="A query's JSON, in place of standard output; or the sheet: .xlsx, .csv or .tsv."),
    ] = None,
    top_k: Annotated[
        int | None, Option(min=1, help="Default: 10 candidates, or in a sheet 100 triples of each kind.")
    ] = None,
    include_known: Annotated[bool, Option("--include-known", help="Also rank known facts.")] = False,
    graph: Annotated[str | None, Option(metavar="NAME", help="Default: that of --model, or hpo.")] = None,
    models: Models = None,
) -> None:
    """Predict a triple's missing end. Without --head or --tail, write a review sheet for the graph."""
    with cannot("write the result"):
        if head is None and tail is None:
            if out is None or include_known:
                raise ConfigurationError(
                    "Give --head or --tail for a query, or --out alone for a review sheet."
                )
            _review(models or [], graph, relations or [], top_k or 100, out)
            return
        if len(relations or ()) != 1:
            raise ConfigurationError("A query takes one --relation.")
        if out and out.suffix.lower() != ".json":
            raise ConfigurationError("A query's --out must end in .json. A sheet takes no --head or --tail.")
        from epicrisis.pipeline import Pipeline

        with Pipeline(models or []) as pipeline:
            reply = pipeline.complete(
                head=head,
                tail=tail,
                relation=(relations or [])[0],
                top_k=top_k or 10,
                include_known=include_known,
                graph=graph,
            )
        content = f"{reply.model_dump_json()}\n".encode()
        out.write_bytes(content) if out else echo(content, nl=False)


def _review(models: Sequence[Path], graph: str | None, names: Sequence[str], count: int, out: Path) -> None:
    from epicrisis.cli.sheets import check_sheet, write_sheet
    from epicrisis.services import assign_bundles
    from epicrisis.settings import Settings
    from epicrisis_kgc import review
    from epicrisis_kgc.catalogue import Catalogue
    from epicrisis_kgc.replies import rated_triples

    check_sheet(out)
    predictor = Catalogue(assign_bundles(models, ["kgc"])["kgc"], Settings.load()).select(graph)
    relations = sorted(
        {predictor.names.relation(n, "--relation") for n in names or predictor.graph.relations}
    )
    found = {
        kind: rated_triples(predictor, find(predictor, relations, count), _SUPPORT_SHOWN)
        for kind, find in (("missing", review.missing), ("doubtful", review.doubtful))
    }
    write_sheet(out, [_COLUMNS, *(row for kind, triples in found.items() for row in _rows(kind, triples))])
    echo(
        f"Wrote {out}: {len(found['missing'])} missing and {len(found['doubtful'])} doubtful triples.",
        err=True,
    )


def _rows(kind: str, triples: Sequence[RatedTriple]) -> Iterator[Sequence[str | float]]:
    for each in triples:
        head, tail, support = each.head, each.tail, " | ".join(map(_describe, each.support))
        yield kind, head.id, head.name, each.relation, tail.id, tail.name, each.score, support, ""


def _describe(support: Support) -> str:
    facts = "; ".join(f"{fact.head.name} → {fact.relation} → {fact.tail.name}" for fact in support.facts)
    return f"{support.kind}: {facts}"
