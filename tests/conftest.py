import pytest


@pytest.fixture
def write(tmp_path):
    """Writes files, given as text or bytes, under a temporary folder, and returns the folder."""

    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path

    return write
