"""Which terms go with which label."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from epicrisis_coding.classifiers.classification import Floats

# Counts as if these many more notes had been seen, so that what met only once seems less sure.
_DOUBT = 4


def associated_terms(
    terms: sparse.csr_array, targets: sparse.csr_array, count: int
) -> Iterator[tuple[NDArray[np.int64], Floats]]:
    """For each label, up to `count` terms and their correlation with it, strongest first.

    Both matrices have a row for each note.
    """
    notes_with = np.bincount(terms.indices, minlength=terms.shape[1])
    by_label = targets.tocsc()
    for notes in np.split(by_label.indices, by_label.indptr[1:-1]):
        seen, together = np.unique(terms[notes].indices, return_counts=True)
        by_chance = notes_with[seen] * len(notes) / (terms.shape[0] + 1)
        spread = np.sqrt((notes_with[seen] + _DOUBT) * (len(notes) + _DOUBT))
        correlation = (together - by_chance) / spread * together / (together + 1)
        best = np.argsort(-correlation, kind="stable")[:count]
        best = best[correlation[best] > 0]
        yield seen[best], correlation[best].astype(np.float32)
