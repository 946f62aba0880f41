import os

import pytest

from tfnb.config import load_folder, load_texts
from tfnb.errors import Refusal


@pytest.fixture
def folder(write):
    return write({"infra/main.tf": "", "infra/data/a.txt": "a", "outside/secret.txt": "secret"})


def test_reads_under_the_loaded_folder(folder):
    files = load_folder(folder / "infra").files
    assert files.read("./data/../data/a.txt") == files.read(files.absolute("data/a.txt")) == b"a"
    assert files.read("absent.txt") is None
    assert files.list(".") == ["data/a.txt", "main.tf"]
    assert files.is_folder("data")


@pytest.mark.parametrize("method", ["read", "list", "is_folder"])
@pytest.mark.parametrize("path", ["../outside/secret.txt", "../outside/absent.txt", "link/secret.txt", "../outside"])
def test_refuses_to_look_outside_and_says_how_to_allow_it(folder, method, path):
    (folder / "infra/link").symlink_to(folder / "outside")
    with pytest.raises(Refusal, match=r"allow=\["):
        getattr(load_folder(folder / "infra").files, method)(path)


def test_allow_opens_a_folder(folder):
    assert load_folder(folder / "infra", allow=[folder / "outside"]).files.read("../outside/secret.txt") == b"secret"


def test_the_git_repository_is_open_unless_it_is_the_home_folder(folder, monkeypatch):
    (folder / ".git").mkdir()
    assert load_folder(folder / "infra").files.read("../outside/secret.txt") == b"secret"
    monkeypatch.setenv("HOME", str(folder))
    with pytest.raises(Refusal):
        load_folder(folder / "infra").files.read("~/outside/secret.txt")


def test_a_module_source_opens_a_folder_only_if_it_holds_configuration(folder, write):
    write({"infra/main.tf": 'module "m" { source = "../outside" }'})
    with pytest.raises(Refusal):
        load_folder(folder / "infra").files.read("../outside/secret.txt")
    write({"outside/main.tf": ""})
    assert load_folder(folder / "infra").files.read("../outside/secret.txt") == b"secret"


def test_a_linked_configuration_file_must_lead_to_a_configuration_file(folder, write):
    write({"outside/shared.tf": "locals { a = 1 }"})
    (folder / "infra/shared.tf").symlink_to(folder / "outside/shared.tf")
    assert list(load_folder(folder / "infra").root.locals) == ["a"]
    (folder / "infra/secret.tf").symlink_to(folder / "outside/secret.txt")
    with pytest.raises(Refusal):
        load_folder(folder / "infra")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_not_a_file(folder):
    os.mkfifo(folder / "infra/pipe")
    files = load_folder(folder / "infra").files
    assert files.read("pipe") is None
    assert "pipe" not in files.list(".")


def test_texts_see_only_each_other(folder, monkeypatch):
    monkeypatch.chdir(folder)
    files = load_texts({"main.tf": "", "./data/a.txt": "é"}).files
    assert files.read("data/a.txt") == files.read(files.absolute("data/a.txt")) == "é".encode()
    assert files.list("data") == ["a.txt"]
    assert files.read("outside/secret.txt") is None
    assert not files.is_folder("outside")
