"""Patterns and words for tidying the packages' names."""

import re

TREE_NUMBER = re.compile(r"[A-Z]\d\d(?:\.\d{3})*")
ACRONYM_SHAPE = re.compile(r"[a-z]{3,6}")
INITIAL = re.compile(r"\b(?!(?:of|the|and|with|in|to|s)\b)[a-z]")

# What scraping left behind: wiki markup, citation fields, and pieces of longer names.
DEBRIS = re.compile(r"&\w+;|\{\{|\}\}|\[\[[a-z]|''[a-z]|[<|]|^[a-z\d -]+=|https?:|^[,'-]|^[\W\d]+$")
# Names of substances that a note nearly always uses for something else.
EVERYDAY_WORDS = frozenset(
    """
    acacia amber avocado bean beet blackberry blueberry caps carmine cashew catfish clove coban cocoa cotton
    crna diamond diamonds elm fennel flounder grapefruit hazelnut honey kale lamb lentil lobster muskmelon oat
    oats oyster paps peach pecan pistachio pomegranate poultry pumpkin rhubarb rice rosemary sage sewage
    shrimp sits sorghum thyme thyroid tuna vanilla water wheat yeast
    """.split()  # noqa: SIM905
)
# What sets a leaflet's title apart from its drug: a use, a dose form, or a biologic's suffix.
DRUG_QUALIFIER = re.compile(
    r" \([^()]*\)$|-[a-z]{4}$"
    r"|(?: (?:and|buccal|sublingual|patch|gum|implant|nasal|powder|vaginal|rectal|lozenges))+$"
)

# ICD-10-CM
NOT_A_NAME = re.compile(
    r"classifiable|\bconditions? (?:in|listed)\b|categor(?:y|ies)\b|\bcodes?\b"
    r"|\b[A-Z]\d\d(?:\.|-[A-Z]\d\d)|:$",
    re.IGNORECASE,
)
MODIFIER = re.compile(r"( ?)\(([^()]*)\)")
BRACKET = re.compile(r" ?\[([^\[\]]*)\]| \(([A-Z][A-Z\d-]+)\)")
ABBREVIATION = re.compile(r"\w*[A-Z]\w*[A-Z].*")
BRACKETED_REMARK = re.compile(r"(?:any|with|without|except|including|in|of|for|due|as)\b")
UNSPECIFIED = re.compile(
    r",? NOS\b(?! or )|^[Uu]nspecified "
    r"|, (?:unspecified(?: \w+){0,2}|\w+ (?:unspecified|not specified))(?=,|$)"
)
