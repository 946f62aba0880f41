import base64
import re

from explain.replay import explain_error, replan, replay


def everything(explanation):
    page = explanation._repr_html_()
    pictures = [base64.b64decode(data).decode() for data in re.findall(r'base64,([^"]+)', page)]
    fixes = [f"{fix.title} {fix.note} {fix.diff} {fix!r} {fix._repr_html_()}" for fix in explanation.fixes]
    return " ".join([str(explanation), repr(explanation.steps), *explanation.notes, page, *pictures, *fixes])


def test_old_and_new_secrets_are_masked_even_in_copies():
    text = """\
variable "password" {
  default   = "hunter22"
  sensitive = true
}
resource "terraform_data" "a" { input = "${var.password}!" }
resource "terraform_data" "b" { triggers_replace = { key = terraform_data.a.output } }
"""
    shown = everything(replan(text, variables={"password": "swordfish"}).why("terraform_data.b"))
    assert "(sensitive value) -> (sensitive value)" in shown
    assert "hunter22" not in shown
    assert "swordfish" not in shown


def test_a_diff_is_masked_and_the_fixed_configuration_is_not():
    explanation = explain_error("""\
resource "local_file" "note" {
  filename = "note.txt"
  content  = ""
}
data "local_file" "note" { filename = "note.txt" }
locals { password = sensitive("hunter22") }
""")
    assert "sensitive((sensitive value))" in explanation.fixes[0].diff
    assert "hunter22" not in everything(explanation)
    assert "hunter22" in explanation.fixes[0].config.files["main.tf"]


def test_html_escapes_values():
    block = 'resource "terraform_data" "a" { input = "%s" }'
    page = replan(block % "x", block % "<script>").why("terraform_data.a")._repr_html_()
    assert "<script" not in page
    assert "&lt;script&gt;" in page


def test_the_picture_has_only_the_loop():
    page = replay("lessons/module-cycle-for")[0].explain()._repr_html_()
    (data,) = re.findall(r'base64,([^"]+)', page)
    picture = base64.b64decode(data).decode()
    assert "local.gateway_ids" in picture
    assert "null_resource.gateway" not in picture
