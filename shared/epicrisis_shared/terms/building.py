"""Steps that several readers take to finish their entries."""

from collections.abc import Iterable, Mapping, Sequence

from epicrisis_shared.terms.entries import Entry


def distinct(texts: Iterable[str]) -> list[str]:
    """In their order, with white space collapsed and without empty ones."""
    return list(filter(None, dict.fromkeys(" ".join(text.split()) for text in texts)))


def keep_known_parents(entries: Mapping[str, Entry]) -> list[Entry]:
    """Subsets and filters leave links to concepts that are not there."""
    for entry in entries.values():
        if entry.parents:
            entry.parents = [id for id in dict.fromkeys(entry.parents) if id in entries and id != entry.id]
    return list(entries.values())


def link_by_tree(entries: Mapping[str, Entry], trees: Mapping[str, Sequence[str]]) -> None:
    """`trees` has MeSH tree numbers by id. Each gives the nearest entry above it as a parent."""
    owners = {tree: id for id, numbers in trees.items() for tree in numbers}
    for id, numbers in trees.items():
        for tree in numbers:
            while (tree := tree.rpartition(".")[0]) and tree not in owners:
                pass
            if tree:
                entries[id].parents.append(owners[tree])
