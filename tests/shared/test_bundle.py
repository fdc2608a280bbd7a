import json

import pytest

from epicrisis_shared.bundle import Bundle, Manifest, write_bundle
from epicrisis_shared.errors import BundleError


def write(folder, content="one", fail=False):
    with write_bundle(folder, Manifest(task="deidentify", name="x", languages=["en"], labels=[])) as draft:
        (draft.folder / "weights").write_text(content)
        if fail:
            raise RuntimeError
    return folder


def test_a_bundle_is_replaced_whole_or_not_at_all(tmp_path):
    folder = write(tmp_path / "model")
    with pytest.raises(RuntimeError):
        write(folder, "two", fail=True)
    assert Bundle.open(folder).file("weights").read_text() == "one"
    assert Bundle.open(write(folder, "three")).file("weights").read_text() == "three"
    assert list(tmp_path.iterdir()) == [folder]


def test_a_folder_with_other_files_is_never_replaced(tmp_path):
    folder = write(tmp_path / "model")
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(BundleError, match="not part of a bundle"):
        write(folder)
    assert (folder / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("weights", "other", "does not match its checksum"),
        ("weights", None, "weights is missing"),
        ("manifest.json", None, "is not a bundle"),
        ("manifest.json", "{", "is damaged"),
        ("manifest.json", "[]", "is damaged"),
        ("manifest.json", json.dumps({"format_version": 1}), "is damaged"),
        ("manifest.json", json.dumps({"format_version": 2}), "format version 2"),
    ],
)
def test_a_damaged_bundle_is_refused(tmp_path, name, content, message):
    path = write(tmp_path / "model") / name
    path.unlink() if content is None else path.write_text(content)
    with pytest.raises(BundleError, match=message):
        Bundle.open(path.parent)


def test_a_file_outside_the_manifest_is_not_used(tmp_path):
    with pytest.raises(BundleError, match="does not list extra"):
        Bundle.open(write(tmp_path / "model")).file("extra")


def test_a_file_put_there_during_the_writing_is_not_lost(tmp_path):
    (tmp_path / "out").mkdir()
    manifest = Manifest(task="kgc", name="b", languages=[], labels=[])
    with pytest.raises(BundleError, match="not part of a bundle"), write_bundle(tmp_path / "out", manifest):
        (tmp_path / "out" / "review.csv").write_text("mine")
    assert (tmp_path / "out" / "review.csv").read_text() == "mine"
