"""Folders, options and states as they really come, and what a stranger's configuration can reach."""

import json
import subprocess
import sys

import pytest

import tfnb

CLEAN = {
    "main.tf": """\
variable "size" { type = number }
module "größe" {
  source = "./my modules/site"
  count  = var.size
}
resource "terraform_data" "note" {
  input = { text = "naïve", names = module.größe[*].name }
}
""",
    "terraform.tfvars": "size = 2\n",
    "my modules/site/main.tf.json": '{\n  "output": {"name": {"value": "é"}}\n}\n',
}
SAVED = {
    "byte order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "tabs": lambda text: text.replace("  ", "\t"),
    "no final newline": str.rstrip,
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
}
CLUTTER = [
    "main.tf~",
    "#main.tf#",
    ".#main.tf",
    ".main.tf.swp",
    "._main.tf",
    "main.tf.bak",
    "main.tf.orig",
    ".DS_Store",
]


def planned(folder):
    return tfnb.load(folder).plan().changes["terraform_data.note"].after["input"]


@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them(write, way):
    files = {name: SAVED[way](text) for name, text in CLEAN.items()} | dict.fromkeys(CLUTTER, b"\x00\xff {")
    folder = write({f"Мои файлы/{name}": content for name, content in files.items()})
    assert planned(folder / "Мои файлы") == {"text": "naïve", "names": ["é", "é"]}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"variables": {"sise": 1}}, 'Did you mean "size"?'),
        ({"variables": {"size": "many"}}, "a number is required"),
        ({"varibles": {}}, 'Did you mean "variables"?'),
        ({"engine": "per-instanse"}, "per-instance"),
        ({"engine": "0.14"}, "nearest"),
        ({"target": "terraform_data.nite"}, 'Did you mean "terraform_data.note"?'),
        ({"replace": "terraform_data.nite"}, 'Did you mean "terraform_data.note"?'),
        ({"var_files": "terraform.tfvar"}, 'Did you mean "terraform.tfvars"?'),
        ({"state": "terraform.tfstate"}, "tfnb.load_state"),
        ({"schemas": "nowhere.json"}, "nowhere.json"),
    ],
)
def test_a_slip_in_an_option_is_named(write, options, words):
    """A target that matches nothing is no error in Terraform, so there the message is a warning."""
    try:
        messages = tfnb.load(write(CLEAN)).plan(**options).warnings
    except tfnb.Error as failure:
        messages = failure.diagnostics
    assert words in "\n".join(map(str, messages))


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({}, "There is no .tf file"),
        ({"main.tf": "locals {\n  a = <<EOT \ntext\nEOT\n}\n"}, "heredoc .* not even a space"),
        (CLEAN | {"main.tf": CLEAN["main.tf"].encode("utf-16")}, "main.tf is saved as UTF-16"),
        (CLEAN | {"terraform.tfvars": "size = 2".encode("utf-16")}, "terraform.tfvars is saved as UTF-16"),
        (CLEAN | {"main.tf": CLEAN["main.tf"].replace("/site", "/sight")}, 'Did you mean "site"'),
        (CLEAN | {"main.tf": CLEAN["main.tf"].replace("var.size", "var.sise")}, 'Did you mean "size"'),
    ],
)
def test_a_fault_in_a_folder_is_named(write, files, words):
    with pytest.raises(tfnb.Error, match=words):
        planned(write(files))


def test_a_state_that_was_cut_short_is_named(write):
    text = json.dumps(tfnb.load(write(CLEAN)).plan().apply().state.to_json())
    with pytest.raises(tfnb.Error, match=r"cut\.tfstate.*JSON"):
        tfnb.load_state(write({"cut.tfstate": text[:200]}) / "cut.tfstate")


@pytest.fixture
def stranger(write, monkeypatch):
    """Plans one expression, or some blocks, in a folder next to a home folder of the test's own."""
    top = write({"home/key.txt": "private", "repository/.git/HEAD": "", "repository/shared.txt": "shared"})
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(top / "home"))

    def plan(expression, blocks="", **options):
        write({"repository/infra/main.tf": f'{blocks}\noutput "o" {{ value = {expression} }}'})
        return tfnb.load(top / "repository/infra", **options).plan()

    return plan


@pytest.mark.parametrize("path", ["../../home/key.txt", "~/key.txt", "${path.cwd}/../../home/key.txt"])
@pytest.mark.parametrize(
    "expression",
    [
        *(f"{name}(X)" for name in ("file", "filebase64", "filemd5", "filesha256", "fileexists")),
        "templatefile(X, {})",
        'fileset(dirname(X), "*")',
        'try(file(X), "")',
        "can(file(X))",
    ],
)
def test_no_function_reads_outside(stranger, expression, path):
    with pytest.raises(tfnb.Error, match=r"allow=\["):
        stranger(expression.replace("X", f'"{path}"'))


def test_a_pattern_or_a_data_source_does_not_read_outside(stranger):
    with pytest.raises(tfnb.Error, match=r"allow=\["):
        stranger('fileset(".", "../../home/*")')
    with pytest.raises(tfnb.Error, match=r"allow=\["):
        stranger("data.local_file.a.content", 'data "local_file" "a" { filename = "../../home/key.txt" }')


@pytest.mark.skipif(sys.platform == "win32", reason="making a link needs a privilege")
def test_a_link_does_not_lead_outside(stranger, tmp_path):
    (tmp_path / "repository/link").symlink_to(tmp_path / "home")
    with pytest.raises(tfnb.Error, match=r"allow=\["):
        stranger('file("../link/key.txt")')


def test_naming_a_home_folder_as_a_module_opens_nothing(stranger):
    with pytest.raises(tfnb.Error) as raised:
        stranger('file("../../home/key.txt")', 'module "m" { source = "../../home" }')
    assert "private" not in str(raised.value)


def test_the_repository_and_allowed_folders_are_read(stranger, tmp_path):
    plan = stranger('[file("../shared.txt"), file("~/key.txt")]', allow=[tmp_path / "home"])
    assert plan.apply().outputs == {"o": ["shared", "private"]}


def test_nothing_is_run_fetched_or_written(write):
    folder = write(
        {
            "main.tf": """
                module "m" { source = "git::https://example.invalid/m.git" }
                data "external" "a" { program = ["touch", "ran"] }
                data "http" "b" { url = "https://example.invalid" }
                resource "local_file" "c" {
                  filename = "made"
                  content  = "${data.external.a.result.x} ${data.http.b.response_body}"
                  provisioner "local-exec" { command = "touch provisioned" }
                }
            """
        }
    )
    script = """
import os, sys, tfnb
tfnb.parse("")  # the first parse on a machine caches the grammar
def watch(event, details):
    writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
    if writes or event.startswith(("socket.", "subprocess.", "os.exec", "os.system", "os.mkdir", "os.posix_spawn")):
        print(event, details)
        raise SystemExit
sys.addaudithook(watch)
print(len(tfnb.load(".").plan().apply().events))
"""
    done = subprocess.run([sys.executable, "-B", "-c", script], cwd=folder, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("1\n", "")
    assert [path.name for path in folder.iterdir()] == ["main.tf"]
