"""Composition: which services there are, which bundles each takes, and how each is reached."""

from collections.abc import Callable, Iterable
from pathlib import Path

from epicrisis.settings import Settings
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.errors import ConfigurationError
from epicrisis_shared.service import Dispatcher, LocalTransport, Service, Transport


def _load_deidentifier(bundles: list[Bundle], settings: Settings) -> Service:
    from epicrisis_deid.service import Deidentifier

    if len(bundles) > 1:
        raise ConfigurationError(f"The deidentify service takes one bundle, and was given {len(bundles)}.")
    return Deidentifier(bundles[0] if bundles else None, settings)


# By the task that a manifest names. A loader imports its service, so a process pays only for those it runs.
LOADERS: dict[str, Callable[[list[Bundle], Settings], Service]] = {"deidentify": _load_deidentifier}


def connect(settings: Settings, models: Iterable[str | Path] = (), only: str | None = None) -> Dispatcher:
    """Reaches every service: here, unless its URL is set. With `only`, runs that one here and no other."""
    if only is not None and only not in LOADERS:
        raise ConfigurationError(f"There is no service {only!r}. The services are: {', '.join(LOADERS)}.")
    urls = {only: None} if only else {name: settings.url_of(name) for name in LOADERS}
    bundles: dict[str, list[Bundle]] = {name: [] for name, url in urls.items() if not url}
    for folder in models:
        bundle = Bundle.open(Path(folder))
        if bundle.manifest.task not in bundles:
            raise ConfigurationError(
                f"The bundle {folder} is for the task {bundle.manifest.task!r}, and no service for that runs "
                f"in this process. It runs: {', '.join(bundles) or 'none, since their URLs are set'}."
            )
        bundles[bundle.manifest.task].append(bundle)
    transports = {
        name: _remote(name, url, settings) if url else _local(name, bundles[name], settings)
        for name, url in urls.items()
    }
    return Dispatcher(transports, settings)


def _local(name: str, bundles: list[Bundle], settings: Settings) -> Transport:
    return LocalTransport(LOADERS[name](bundles, settings), settings.threads)


def _remote(name: str, url: str, settings: Settings) -> Transport:
    from epicrisis_shared.web.transport import RelayTransport

    key = settings.service_api_key.get_secret_value() if settings.service_api_key else None
    return RelayTransport(url, key, settings.service_timeout_seconds, peer=f"The {name} service")
