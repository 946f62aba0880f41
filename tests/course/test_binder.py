"""The part of Binder's set-up that needs no network."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from course import lessons


@pytest.mark.skipif(not shutil.which("bash"), reason="postBuild is a bash script")
def test_post_build_makes_the_index_the_first_page(tmp_path):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, "JUPYTERLAB_WORKSPACES_DIR": str(tmp_path)}
    subprocess.run(["bash", "binder/postBuild"], cwd=lessons.ROOT, env=environment, check=True)
    (saved,) = tmp_path.glob("default-*")
    data = json.loads(saved.read_text())["data"]
    assert lessons.ROOT / data[data["layout-restorer:data"]["main"]["current"]]["data"]["path"] == lessons.INDEX
