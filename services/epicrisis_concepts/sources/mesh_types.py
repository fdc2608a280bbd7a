"""What kind of thing a MeSH record is, by its place in the tree."""

from collections.abc import Sequence

# The first branch that holds one of a record's tree numbers decides.
_BRANCHES = [
    ("phenotype", ("C23.888",)),
    ("disease", ("C", "F03")),
    # Behavioural symptoms and anxiety, which MeSH files under psychology.
    ("phenotype", ("F01.145.126", "F01.470.132")),
    ("chemical", ("D",)),
    ("anatomy", ("A",)),
    ("organism", ("B",)),
    ("procedure", ("E01", "E02", "E03", "E04", "E06")),
]
SUPPLEMENTARY_TYPES = {"1": "chemical", "2": "procedure", "3": "disease", "4": "organism", "6": "anatomy"}
"""By a supplementary record's `SCRClass`."""


def tree_type(trees: Sequence[str]) -> str:
    return next((kind for kind, roots in _BRANCHES if any(tree.startswith(roots) for tree in trees)), "")
