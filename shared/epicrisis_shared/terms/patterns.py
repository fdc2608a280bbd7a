"""Patterns and words for tidying the names of ICD-10-CM and HPO."""

import re

# Synonyms that a note nearly always uses for something else.
EVERYDAY_SYNONYMS = frozenset(
    "arranging cutting death fit hanging illness jumping oncology ordering tearing worries".split()  # noqa: SIM905
) | {"hearing aids"}
# From chapter V on, a lone word is mostly an object or an activity.
LONE_CIRCUMSTANCES = frozenset(["bereavement", "fall", "pregnancy", "unemployment"])
NOT_A_NAME = re.compile(
    r"classifiable|\bconditions? (?:in|listed)\b|categor(?:y|ies)\b|\bcodes?\b"
    r"|\b[A-Z]\d\d(?:\.|-[A-Z]\d\d)|:$",
    re.IGNORECASE,
)
# Notes that make sense only under their code's title.
FRAGMENTS = frozenset(
    """
    'growth' arrest astragalus atlas axis caffeine cocaine dyes ecstasy malleus marijuana pcp phencyclidine
    screaming trachomatis
    """.split()  # noqa: SIM905
)
MODIFIER = re.compile(r" ?\(([^()]*)\)")
PLURAL_ENDINGS = ("s", "es", "e")
BRACKET = re.compile(r" ?\[([^\[\]]*)\]| \(([A-Z][A-Z\d-]+)\)")
ABBREVIATION = re.compile(r"\w*[A-Z]\w*[A-Z].*")
BRACKETED_REMARK = re.compile(r"(?:any|with|without|except|including|in|of|for|due|as)\b")
UNSPECIFIED = re.compile(
    r",? NOS\b(?! or )|^[Uu]nspecified "
    # A named site stays: "Abrasion, unspecified hip" is not any abrasion.
    r"|, (?:unspecified(?: (?:site|organism|type|cause|side|severity|trimester|eye|ear))?"
    r"|\w+ (?:unspecified|not specified))(?=,|$)"
)
