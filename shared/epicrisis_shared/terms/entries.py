"""A terminology as read from its files, before it is indexed."""

from dataclasses import dataclass, field

from epicrisis_shared.bundle import DataCredit


@dataclass(slots=True)
class Entry:
    id: str
    names: list[str]
    """Distinct, with the preferred one first."""
    type: str = ""
    parents: list[str] = field(default_factory=list)
    """Ids in the same terminology."""
    codes: list[str] = field(default_factory=list)
    """The concept's ids elsewhere, such as `SNOMEDCT_US:22298006`."""
    mentions: list[str] = field(default_factory=list)
    """How labelled text wrote it, once for each occurrence."""


@dataclass
class Source:
    entries: list[Entry]
    """Their ids are distinct."""
    languages: list[str] = field(default_factory=list)
    """ISO 639-1 codes, where the files state them."""
    release: str | None = None
    credits: list[DataCredit] = field(default_factory=list)
