import json
import shutil

import pytest


@pytest.fixture
def copy_bundle(tmp_path):
    """A copy of the default bundle, with some fields of its manifest changed."""
    from epicrisis_deid.service import DEFAULT_BUNDLE

    def copy(name, **changes):
        folder = shutil.copytree(DEFAULT_BUNDLE, tmp_path / name)
        manifest = json.loads((folder / "manifest.json").read_bytes())
        (folder / "manifest.json").write_text(json.dumps(manifest | {"name": name} | changes))
        return folder

    return copy
