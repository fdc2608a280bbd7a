import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def test_the_wheel_serves_outside_the_checkout_without_torch(serve, tmp_path):
    """Installs from the package index, so a dependency that is not declared shows here."""
    pip = [sys.executable, "-m", "pip", "--quiet"]
    scripts = tmp_path / "venv" / "bin"
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, CHECKOUT], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", scripts.parent], check=True)
    [wheel] = tmp_path.glob("*.whl")
    subprocess.run([*pip, "--python", scripts / "python", "install", "--no-compile", wheel], check=True)

    [packages] = scripts.parent.glob("lib/python*/site-packages")
    assert not [*packages.glob("torch*"), *packages.glob("transformers*")]
    assert len(list(packages.glob("epicrisis*/py.typed"))) == 7
    with serve(command=[scripts / "epicrisis"]) as server:
        reply = server.http.post("/deidentify", json={"text": "Write to alice.hartley@example.org."}).json()
        assert reply["text"] == "Write to [CONTACT]."
        reply = server.http.post(
            "/concepts", json={"text": "She has seizures.", "terminologies": ["hpo"]}
        ).json()
        assert [concept["id"] for concept in reply["concepts"]] == ["HP:0001250"]
        reply = server.http.post("/codes", json={"text": "Hipertensión arterial.", "language": "es"}).json()
        assert reply["codes"][0]["code"] == "I10"
        reply = server.http.post("/kgc/complete", json={"head": "Seizure", "relation": "is_a"}).json()
        assert reply["entity"]["id"] == "HP:0001250"
        assert server.http.get("/docs/assets/swagger-ui-bundle.js").status_code == 200
