"""Records a case with the real Terraform, once, and compares tfnb with the recording."""

import hashlib
import json
import os
import re
import tempfile
import traceback
from pathlib import Path
from typing import Any

import cases
import record

from differential.render import Case

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "tfnb-differential"
# The id of a terraform_data or of a null_resource. Nothing else in a generated case differs from run to run.
GENERATED_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{12,}")
_NEEDS_INIT = re.compile(r'^module "\w+"|source = ".*"|"null_resource"|"template_file"', re.MULTILINE)


def binary(release: str) -> Path:
    return record.LAB / "bin" / record.BINARIES[release]


class _Terraform(record.Terraform):
    """Runs init only when the module calls or the providers have changed."""

    installed: frozenset[tuple[Path, str]] = frozenset()

    def errors(self, verb: str, *args: str) -> list[Any]:
        if verb != "init":
            return super().errors(verb, *args)
        needed = frozenset(
            (path, need) for path in self.root.rglob("*.tf") for need in _NEEDS_INIT.findall(path.read_text())
        )
        errors = [] if needed == self.installed else super().errors(verb, *args)
        self.installed = frozenset() if errors else needed
        return errors


def _record(case: Case, release: str) -> list[Any]:
    with tempfile.TemporaryDirectory() as folder:
        terraform = _Terraform(release, cases.lay_out(case, Path(folder)), {**record.OFFLINE, "HOME": folder})
        return [record.record_step(terraform, case, step, number == 0) for number, step in enumerate(case["steps"])]


def without_ids(value: Any) -> Any:
    """What a second run would show to vary, without the second run."""
    if isinstance(value, dict):
        return {key: without_ids(item) for key, item in value.items()}
    if isinstance(value, list):
        return [without_ids(item) for item in value]
    return cases.VARIES if isinstance(value, str) and GENERATED_ID.search(value) else value


def recording(case: Case, cache: Path = CACHE) -> list[Any]:
    """What Terraform does at each step. It runs only if the cache has not seen the case."""
    [release] = case["releases"]
    key = json.dumps([record.BINARIES[release], case["files"], case["steps"]], sort_keys=True)
    path = cache / f"{hashlib.sha256(key.encode()).hexdigest()[:24]}.json"
    if not path.exists():
        steps = _record(case, release)
        cache.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_text(json.dumps(steps))
        partial.replace(path)
    return without_ids(json.loads(path.read_text()))


def _errors_vary(recorded_step: Any) -> bool:
    """A cycle may name a deposed object's random key, and older releases put ids in a provisioner's summary."""
    errors = str([recorded_step.get("plan_errors"), recorded_step.get("apply_errors")])
    return "deposed" in errors or cases.VARIES in errors


def differences(case: Case, recorded: list[Any]) -> list[str]:
    import check  # imports tfnb, which recording does without

    steps = [{**step, "any_error": _errors_vary(want)} for step, want in zip(case["steps"], recorded, strict=True)]
    found: list[str] = []
    try:
        found.extend(check.check_steps({**case, "steps": steps}, case["releases"][0], recorded))
    except Exception as error:  # a crash is a difference too
        frame = traceback.extract_tb(error.__traceback__)[-1]
        found.append(f"crash in {Path(frame.filename).name} {frame.name}: {error!r}"[:300])
    return found


def kind(difference: str) -> str:
    """A difference without its step, addresses and values: what must stay the same while a history shrinks."""
    place, _, detail = difference.partition(": ")
    if place.startswith("crash"):
        return place
    if " / " not in place:
        return re.sub(r"\{'cycle': \[.*?\]\}", "cycle", detail)
    _, part, *rest = place.split(" / ")
    path = [part, *rest[1:2]] if part == "changes" else [part]
    return " / ".join(name.partition("[")[0] for name in path)
