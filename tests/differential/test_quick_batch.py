"""A few generated histories, against the real Terraform."""

import os

import pytest

from differential import edits, render, runner


@pytest.fixture(autouse=True)
def terraform():
    if not runner.binary("1.x").exists():
        reason = f"Terraform is not installed at {runner.binary('1.x')}; tests/reference/install.sh installs it"
        (pytest.fail if os.environ.get("TFNB_REQUIRE_TERRAFORM") else pytest.skip)(reason)


@pytest.mark.parametrize("seed", range(12))
def test_generated_history_agrees_with_terraform(seed, tmp_path):
    case = render.case(edits.history(seed))
    found = runner.differences(case, runner.recording(case, cache=tmp_path))
    assert not found, f"To see why: python tests/differential --seeds {seed} --shrink"
