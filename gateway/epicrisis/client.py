"""The Python API, over HTTP."""

from epicrisis.api import Api
from epicrisis.routes import ROUTES
from epicrisis_shared.service import Dispatcher
from epicrisis_shared.web.transport import HttpTransport


class Client(Api):
    """Calls a running `epicrisis serve`, directly and never through a proxy. `timeout` is in seconds."""

    def __init__(
        self, url: str = "http://127.0.0.1:8000", *, api_key: str | None = None, timeout: float = 600
    ) -> None:
        transport = HttpTransport(url, api_key, timeout)
        super().__init__(Dispatcher({route.service: transport for route in ROUTES}, limits=None))
