"""The default terminologies, read from the data files of pinned packages."""

from collections.abc import Callable
from importlib.metadata import version

from epicrisis_concepts.sources.packaged import drugs, hpo, mesh
from epicrisis_shared.terms import icd
from epicrisis_shared.terms.entries import Source

__all__ = ["PACKAGED", "package_version"]

_MODULES = {"mesh": mesh, "drugs": drugs, "hpo": hpo, "icd-10-cm": icd}
PACKAGED: dict[str, Callable[[], Source]] = {name: module.read for name, module in _MODULES.items()}


def package_version(name: str) -> str:
    """The version of the distribution behind a terminology."""
    return version(_MODULES[name].PACKAGE)
