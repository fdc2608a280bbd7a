"""The `--label` option, which renames a corpus's labels."""

from typing import Annotated

import typer

from epicrisis_shared.errors import ConfigurationError

Labels = Annotated[
    list[str] | None,
    typer.Option("--label", help="FROM=TO renames a label; FROM may hold *, and TO may be O. Repeatable."),
]


def label_map(options: list[str] | None, fallback: dict[str, str]) -> dict[str, str]:
    pairs = [option.partition("=") for option in options or ()]
    if not all(all(pair) for pair in pairs):
        raise ConfigurationError("--label takes FROM=TO, as in --label PER=NAME.")
    given = {source: target for source, _, target in pairs}
    return given | {source: target for source, target in fallback.items() if source not in given}
