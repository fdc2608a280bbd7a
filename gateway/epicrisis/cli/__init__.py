"""The `epicrisis` command. Each sub-command imports what it needs when it runs."""

import sys

import typer

from epicrisis.cli.commands import codes, concepts, deidentify, serve
from epicrisis.cli.graphs import complete
from epicrisis_shared.errors import EpicrisisError
from epicrisis_shared.problems import locate
from epicrisis_training.cli import app as training

app = typer.Typer(
    help="Epicrisis, a self-hosted clinical language service.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(serve)
app.command()(deidentify)
app.command()(concepts)
app.command()(codes)
app.command()(complete)
app.add_typer(training)


def main() -> None:
    try:
        app(prog_name="epicrisis")
    except EpicrisisError as error:
        sys.exit(f"Error: {error}")
    except Exception as error:
        # No traceback: an exception's message can quote a note.
        reason = f" ({error.strerror})" if isinstance(error, OSError) and error.strerror else ""
        sys.exit(f"Unexpected error{reason}: {locate(error)}")
