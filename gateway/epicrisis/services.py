"""Composition: which services there are, which bundles each takes, and how each is reached."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from epicrisis.composition import WithMentions
from epicrisis.settings import Settings
from epicrisis_shared.bundle import Bundle
from epicrisis_shared.errors import ConfigurationError
from epicrisis_shared.service import Dispatcher, LocalTransport, Service, Transport


@dataclass(frozen=True)
class ServiceKind:
    tasks: tuple[str, ...]
    """It takes the bundles whose manifests name one of these."""
    load: Callable[[Sequence[Bundle], Settings], Service]
    """Imports the service too, so that a process pays only for those that it uses."""


def _load_deidentifier(bundles: Sequence[Bundle], settings: Settings) -> Service:
    from epicrisis_deid.service import Deidentifier

    if len(bundles) > 1:
        raise ConfigurationError(f"The deidentify service takes one bundle, and was given {len(bundles)}.")
    return Deidentifier(bundles[0] if bundles else None, settings)


def _load_concept_finder(bundles: Sequence[Bundle], settings: Settings) -> Service:
    from epicrisis_concepts.service import ConceptFinder

    return ConceptFinder(bundles, settings)


def _load_coder(bundles: Sequence[Bundle], settings: Settings) -> Service:
    from epicrisis_coding.service import Coder

    return Coder(bundles, settings)


def _load_graph_completer(bundles: Sequence[Bundle], settings: Settings) -> Service:
    from epicrisis_kgc.service import GraphCompleter

    return GraphCompleter(bundles, settings)


SERVICES = {
    "deidentify": ServiceKind(("deidentify",), _load_deidentifier),
    "concepts": ServiceKind(("concepts", "mentions", "embedder", "terminology"), _load_concept_finder),
    "coding": ServiceKind(("coder", "code-system"), _load_coder),
    "kgc": ServiceKind(("kgc",), _load_graph_completer),
}


def connect(
    settings: Settings,
    models: Iterable[str | Path] = (),
    *,
    only: str | None = None,
    relay: bool = True,
    lazy: bool = True,
) -> Dispatcher:
    """Reaches every service, or `only` one. With `relay`, a service whose URL is set is called there.

    With `lazy`, a service loads at its first use, unless it is given a bundle: a bad one is refused here.
    """
    if only is not None and only not in SERVICES:
        raise ConfigurationError(f"There is no service {only!r}. The services are: {', '.join(SERVICES)}.")
    needs_concepts = only == "coding" and relay
    names = [only, *["concepts"] * needs_concepts] if only else list(SERVICES)
    urls = {name: settings.url_of(name) if relay else None for name in names}
    bundles = assign_bundles(models, [name for name, url in urls.items() if not url])
    transports = {
        name: _remote(name, url, settings) if url else _local(name, bundles[name], settings, lazy)
        for name, url in urls.items()
    }
    if {"coding", "concepts"} <= transports.keys():
        transports["coding"] = WithMentions(transports["coding"], transports["concepts"])
    return Dispatcher(transports, settings)


def assign_bundles(models: Iterable[str | Path], services: Sequence[str]) -> dict[str, list[Bundle]]:
    takers = {task: name for name in services for task in SERVICES[name].tasks}
    bundles: dict[str, list[Bundle]] = {name: [] for name in services}
    for folder in models:
        bundle = Bundle.open(Path(folder))
        if bundle.manifest.task not in takers:
            raise ConfigurationError(
                f"The bundle {folder} is for the task {bundle.manifest.task!r}, and no service for that runs "
                f"in this process. It takes: {', '.join(takers) or 'none, since every service has a URL'}."
            )
        bundles[takers[bundle.manifest.task]].append(bundle)
    return bundles


def _local(name: str, bundles: Sequence[Bundle], settings: Settings, lazy: bool) -> Transport:
    transport = LocalTransport(lambda: SERVICES[name].load(bundles, settings), settings.threads)
    if bundles or not lazy:
        transport.load()
    return transport


def _remote(name: str, url: str, settings: Settings) -> Transport:
    from epicrisis_shared.web.transport import RelayTransport

    key = settings.service_api_key.get_secret_value() if settings.service_api_key else None
    return RelayTransport(url, key, settings.service_timeout_seconds, name, SERVICES[name].tasks)
