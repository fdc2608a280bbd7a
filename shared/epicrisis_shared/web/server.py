"""Runs an app under uvicorn, with logs that hold nothing of a request."""

import logging
from collections.abc import Callable
from typing import Any

import uvicorn
from starlette.types import ASGIApp

from epicrisis_shared.problems import locate
from epicrisis_shared.settings import ServerSettings

# uvicorn warns twice of each request that offers another protocol, and then answers it properly.
_UPGRADE_NOISE = ("Unsupported upgrade", "No supported WebSocket")


class LocationFormatter(logging.Formatter):
    """Whichever library logs an exception, its message stays out."""

    def formatException(self, ei: Any) -> str:  # noqa: N802
        return locate(ei[1]) if ei[1] else ""


def run(make_app: Callable[[], ASGIApp], settings: ServerSettings) -> None:
    """`make_app` loads the models: once the settings are checked and logs work, before the port opens."""
    settings.refuse_exposure()
    handler = logging.StreamHandler()
    handler.setFormatter(LocationFormatter("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    # Other libraries stay at warnings, since their debug lines were not written with notes in mind.
    logging.getLogger("epicrisis").setLevel(settings.log_level.upper())
    logging.getLogger("uvicorn.error").addFilter(lambda line: not str(line.msg).startswith(_UPGRADE_NOISE))
    uvicorn.run(
        make_app(),
        host=settings.host,
        port=settings.port,
        log_config=None,
        log_level=settings.log_level,
        access_log=False,  # It holds the path and the query string.
        # httptools drops the body of a request that offers HTTP/2, as Java's client does by default.
        http="h11",
        ws="none",
        proxy_headers=False,
        server_header=False,
    )
