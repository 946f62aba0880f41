"""The parser's table is cached, and works the same when the cache does not."""

import subprocess
import sys

import pytest


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "tfnb"


def imports_lark():
    """Whether a new process needs Lark to parse a file."""
    code = (
        "import sys; from tfnb.errors import Source; from tfnb.lang.parse import parse_file\n"
        "assert parse_file(Source('a', 'b = 1')).attributes['b'].expression.value == 1\n"
        "print('lark' in sys.modules)"
    )
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "True\n"


def test_damaged_cache_is_rebuilt_once(cache):
    assert imports_lark()
    (file,) = cache.iterdir()
    file.write_text(file.read_text().replace("1", "2"))
    assert imports_lark()
    assert not imports_lark()


def test_cache_that_cannot_be_written(cache):
    cache.write_text("a file where the folder should be")
    assert imports_lark()
