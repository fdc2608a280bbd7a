import numpy as np

from epicrisis_shared.bundle import Bundle, Manifest, write_bundle
from epicrisis_shared.search.vectors import VectorIndex, save_vectors


def test_a_name_near_everyday_words_must_be_nearer_to_count(tmp_path):
    vague, telling, other = np.eye(3, dtype=np.float32)
    with write_bundle(
        tmp_path / "index", Manifest(task="terminology", name="x", languages=[], labels=[])
    ) as draft:
        save_vectors(draft.folder, ["vague", "telling"], lambda _: np.array([vague, telling]))
    index = VectorIndex(Bundle.open(tmp_path / "index"))
    queries = np.array([0.8 * vague + 0.6 * other, 0.8 * telling + 0.6 * other, vague])
    np.testing.assert_allclose(index.similarity(queries, [0, 1, 0], None), [0.8, 0.8, 1], atol=1e-3)
    np.testing.assert_allclose(index.similarity(queries, [0, 1, 0], queries[:1]), [0.3, 0.8, 1], atol=1e-3)
