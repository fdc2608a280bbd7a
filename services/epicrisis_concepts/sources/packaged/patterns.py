"""Patterns and words for tidying the packages' names."""

import re

TREE_NUMBER = re.compile(r"[A-Z]\d\d(?:\.\d{3})*")
ACRONYM_SHAPE = re.compile(r"[a-z]{3,6}")
INITIAL = re.compile(r"\b(?!(?:of|the|and|with|in|to|s)\b)[a-z]")

# What scraping left behind: wiki markup, citation fields, and pieces of longer names.
DEBRIS = re.compile(r"&\w+;|\{\{|\}\}|\[\[[a-z]|''[a-z]|[<|]|^[a-z\d -]+=|https?:|^[,'-]|,$|^[\W\d]+$")
CUT_NAMES = frozenset(["combined", "cys", "drome", "lapsing", "oculoc", "tota"])
# Names of substances that a note nearly always uses for something else.
EVERYDAY_WORDS = frozenset(
    """
    acacia amber avocado bean beet blackberry blueberry caps carmine cashew catfish clove coban cocoa cotton
    crna diamond diamonds elm fennel flounder grapefruit hazelnut honey kale lamb lentil lobster muskmelon oat
    oats oyster paps peach pecan pistachio pomegranate poultry pumpkin rhubarb rice rosemary sage sewage
    shrimp sits sorghum thyme thyroid tuna vanilla water wheat yeast
    camila dids fargo generics hana ivor kendrick snares
    """.split()  # noqa: SIM905
)
# What sets a leaflet's title apart from its drug: a use, a dose form, or a biologic's suffix.
DRUG_QUALIFIER = re.compile(
    r" \([^()]*\)$|-[a-z]{4}$"
    r"|(?: (?:and|buccal|sublingual|patch|gum|implant|nasal|powder|vaginal|rectal|lozenges))+$"
)
# The package gives these drugs the id of an isomer, a salt or another relative.
DRUGBANK_IDS = {
    "acetylcysteine": "DB06151",
    "bleomycin": "DB00290",
    "ergocalciferol": "DB00153",
    "estradiol": "DB00783",
    "glutamine": "DB00130",
    "levetiracetam": "DB01202",
    "mirtazapine": "DB00370",
    "propranolol": "DB00571",
    "rabeprazole": "DB01129",
    "testosterone": "DB00624",
    "verapamil": "DB00661",
}
