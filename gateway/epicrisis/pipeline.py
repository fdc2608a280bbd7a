"""The Python API, in process."""

from collections.abc import Iterable
from pathlib import Path

from epicrisis.api import Api
from epicrisis.services import connect
from epicrisis.settings import Settings


class Pipeline(Api):
    """Runs the services in this process, as `epicrisis serve` does.

    `models` are bundle folders, as for `--model`. `settings` win over the `EPICRISIS_*` variables of the
    same names: `Pipeline(device="cpu", max_document_characters=50_000)`.

    A service loads at its first use, or at once if it is given a bundle.
    """

    def __init__(self, models: str | Path | Iterable[str | Path] = (), **settings: object) -> None:
        folders = [models] if isinstance(models, str | Path) else models
        super().__init__(connect(Settings.load(**settings), folders))
