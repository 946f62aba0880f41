import os

import pytest
from browser.lab import running, why_not


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    if reason := why_not():
        (pytest.fail if os.environ.get("TFNB_REQUIRE_BROWSER") else pytest.skip)(reason)
    with running(tmp_path_factory.mktemp("lab")) as lab:
        yield lab
