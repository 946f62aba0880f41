"""A history as a case, in the format of tests/reference/README.md, and a case as TOML."""

import json
import re
from textwrap import indent
from typing import Any

from differential.model import VARIABLES, Block, History, Step
from differential.scope import Expression, Scope

Case = dict[str, Any]


def case(history: History) -> Case:
    """Each step carries only the files that changed, and the variables that the root module declares."""
    written: dict[str, str] = {}
    steps = []
    for step in history.steps:
        now = files(step)
        changed = {name: text for name, text in now.items() if written.get(name) != text}
        written |= changed
        entry = {"do": step.do, "variables": variables(step), **step.options, "files": changed}
        steps.append({key: value for key, value in entry.items() if value != {}})
    return {"title": history.title, "releases": [history.release], "files": steps[0].pop("files"), "steps": steps}


def files(step: Step) -> dict[str, str]:
    root = Scope.root(step)
    calls = [(scope, block) for scope, block in root.places() if block.kind == "module"]
    return {"main.tf": _module(root)} | {f"m{call.uid}/main.tf": _module(scope.child(call)) for scope, call in calls}


def variables(step: Step) -> dict[str, Any]:
    return {name: step.variables[name] for name in _used_variables(_module(Scope.root(step)))}


def toml(case: Case) -> str:
    lines = [f"title = {json.dumps(case['title'])}", f"releases = {json.dumps(case['releases'])}", "", "[files]"]
    lines += [f"\"{name}\" = '''\n{text}'''" for name, text in case["files"].items()]
    for step in case["steps"]:
        lines += ["", "[[steps]]", *(f"{key} = {_toml_value(value)}" for key, value in step.items() if key != "files")]
        lines += [f"files.\"{name}\" = '''\n{text}'''" for name, text in step.get("files", {}).items()]
    return "\n".join(lines) + "\n"


def _toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {json.dumps(item)}" for key, item in value.items()) + " }"
    return json.dumps(value)


def _module(scope: Scope) -> str:
    blocks = [_block(scope, block) for block in scope.blocks]
    shared = [_braces(f'variable "{name}"', [f"type = {VARIABLES[name]}"]) for name in _used_variables("".join(blocks))]
    return "\n\n".join(shared + blocks or ["# Empty."]) + "\n"


def _used_variables(text: str) -> list[str]:
    return [name for name in VARIABLES if re.search(rf"\bvar\.{name}\b", text)]


def _braces(header: str, lines: list[str]) -> str:
    return f"{header} {{\n" + indent("\n".join(lines), "  ") + "\n}" if lines else header + " {}"


def _block(scope: Scope, block: Block) -> str:
    match block.kind:
        case "statement":
            return _braces(block.name, block.terms("lines"))
        case "variable":
            return _braces(f'variable "{block.name}"', [])
        case "local":
            return _braces("locals", [f"{block.name} = {_value(scope, block)}"])
        case "output":
            lines = [f"value = {_value(scope, block)}", *_list(scope, block, "depends_on")]
            return _braces(f'output "{block.name}"', lines)
        case "module":
            return _call(scope, block)
    return _resource(scope, block)


def _call(scope: Scope, call: Block) -> str:
    child = scope.child(call)
    lines = [f'source = "{".." if scope.call else "."}/m{call.uid}"', *_repetition(scope, call)]
    lines += [f"{name} = var.{name}" for name in _used_variables(_module(child))]
    lines += [f"{block.name} = {_value(child, block)}" for block in call.body if block.kind == "variable"]
    return _braces(f'module "{call.name}"', lines + _list(scope, call, "depends_on"))


def _resource(scope: Scope, block: Block) -> str:
    lines, value = _repetition(scope, block), _value(scope, block)
    if block.kind == "terraform_data":
        lines += [f"input = {value}", *_list(scope, block, "triggers", "triggers_replace")]
    elif block.kind == "null_resource":
        lines += [f"triggers = {{ v = {value} }}"]
    else:
        lines += ['template = "($${v})"', f"vars = {{ v = {value} }}"]
    lines += _list(scope, block, "depends_on") + _lifecycle(scope, block) + _provisioners(scope, block)
    return _braces(f'{"data" if block.kind == "template_file" else "resource"} "{block.kind}" "{block.name}"', lines)


def _repetition(scope: Scope, block: Block) -> list[str]:
    if not block.repeat:
        return []
    text = scope.repetition(block)[0]
    if scope.has_element(block):
        text = f"{{ for key in {text} : key => {_joined(scope.argument(block, 'element'), block)} }}"
    return [f"{block.repeat.meta} = {text}"]


def _lifecycle(scope: Scope, block: Block) -> list[str]:
    lines = block.terms("lifecycle") + _list(scope, block, "replace_triggered_by")
    for name in ("precondition", "postcondition"):
        for subject in scope.argument(block, name):
            lines.append(_braces(name, [f'condition = ({subject.text}) != "bad"', 'error_message = "It is bad."']))
    return [_braces("lifecycle", lines)] if lines else []


def _provisioners(scope: Scope, block: Block) -> list[str]:
    return [
        _braces('provisioner "local-exec"', [*when, 'command = "true"', f"environment = {{ V = {subject.text} }}"])
        for name, when in (("provisioner", []), ("destroy_provisioner", ["when = destroy"]))
        for subject in scope.argument(block, name)
    ]


def _list(scope: Scope, block: Block, argument: str, written: str | None = None) -> list[str]:
    items = dict.fromkeys(expression.text for expression in scope.argument(block, argument))
    return [f"{written or argument} = [{', '.join(items)}]"] if items else []


def _value(scope: Scope, block: Block) -> str:
    element = [Expression("each.value")] if scope.has_element(block) else []
    return _joined(scope.argument(block, "value") + element, block)


def _joined(expressions: list[Expression], block: Block) -> str:
    """Never null, so that any value can go into a template."""
    texts = [expression.text for expression in expressions] or [f'"v{block.uid}"']
    if len(texts) == 1:
        return texts[0]
    return '"' + "-".join(text[1:-1] if re.fullmatch(r'"\w*"', text) else f"${{{text}}}" for text in texts) + '"'
