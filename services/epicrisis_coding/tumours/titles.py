"""The titles of ICD-O-3, from a file that the site supplies: WHO's may not be shipped."""

from pathlib import Path

from epicrisis_coding.tumours.endings import CODE
from epicrisis_shared.files import fault
from epicrisis_shared.tables import read_table

_ALIASES = {
    **dict.fromkeys(["codigo", "código", "icdo3.2", "icd-o-3"], "code"),
    **dict.fromkeys(["descriptor completo", "descriptor", "term", "name", "description"], "title"),
}


def read_morphology_titles(path: Path) -> dict[str, str]:
    """Of a code's several titles, the first counts. Rows without a code, such as headings, are skipped."""
    titles: dict[str, str] = {}
    for _, (code, title, _) in read_table(
        path,
        ["code", "title"],
        ["short title"],
        aliases=_ALIASES,
        needs_header=False,
        may_be_empty=["code", "title"],
    ):
        if CODE.fullmatch(code := code.upper()) and title:
            titles.setdefault(code, title)
    if not titles:
        raise fault(path, None, "no row has a code such as 8140/3 and a title")
    return titles
