"""tfnb must agree with every recording of real Terraform."""

import hashlib
import json
import os
from pathlib import Path

import cases
import check
import pytest

FOLDER = Path(__file__).parent / "cases"
CASES = cases.find([str(FOLDER)])


@pytest.mark.parametrize("path", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_agrees_with_terraform(path):
    checkout = cases.read(path).get("checkout")
    if checkout and not Path(os.environ.get("TF_SOURCES", ""), checkout).is_dir():
        pytest.skip(f"needs a checkout of {checkout} under $TF_SOURCES")
    checks = list(check.checks(path))
    assert checks
    assert [f"{name}: {difference}" for name, run in checks for difference in run()] == []


def test_recordings_match_their_cases():
    def recorded_for(path):
        return json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))["case_sha256"]

    assert [
        path.name for path in CASES if recorded_for(path) != hashlib.sha256(path.read_bytes()).hexdigest()[:16]
    ] == []
