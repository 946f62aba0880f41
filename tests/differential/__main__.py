"""Compares tfnb with the real Terraform on generated histories. Exits 0 when all agree.

Run tests/reference/install.sh first. Terraform runs once per history: recordings are cached.
"""

import argparse
import subprocess
import sys
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

if not __package__:  # run as a script
    sys.path[0] = str(Path(__file__).resolve().parent.parent)

from differential import edits, render, runner
from differential.model import History
from differential.shrink import shrink

UNRECORDABLE = (RuntimeError, ValueError, subprocess.SubprocessError)


class Outcome(NamedTuple):
    seed: int
    recorded: list[Any]
    differences: list[str]
    unrecordable: str = ""


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="differential", description=__doc__)
    parser.add_argument("--seeds", type=seeds, default="0:20", help="A:B, without B, or A,B,C (default 0:20)")
    parser.add_argument("--release", choices=["0.12", "0.13", "1.x"], default="1.x")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--shrink", action="store_true", help="cut each history that differs down to a small case")
    parser.add_argument("--attempts", type=int, default=120, help="Terraform runs that one shrink may use")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="write and record each case that differs")
    parser.add_argument("--show", type=int, metavar="SEED", help="print one history as a case")
    parser.add_argument("--record-only", action="store_true", help="fill the cache, and do not run tfnb")
    parser.add_argument("--cache", type=Path, default=runner.CACHE, metavar="FOLDER", help="default %(default)s")
    return parser.parse_args()


def seeds(text: str) -> list[int]:
    first, colon, last = text.partition(":")
    return list(range(int(first), int(last))) if colon else [int(seed) for seed in text.split(",")]


def run(options: argparse.Namespace, history: History, seed: int) -> Outcome:
    case = render.case(history)
    try:
        recorded = runner.recording(case, options.cache)
    except UNRECORDABLE as error:
        return Outcome(seed, [], [], str(error))
    return Outcome(seed, recorded, [] if options.record_only else runner.differences(case, recorded))


def examine(options: argparse.Namespace, seed: int) -> tuple[Outcome, str]:
    """One seed's outcome, and what to print about it."""
    history = edits.history(seed, options.release)
    outcome = run(options, history, seed)
    if outcome.unrecordable:
        return outcome, f"NOT RECORDED seed {seed}: {outcome.unrecordable[:600]}\n"
    found, text = outcome.differences, ""
    if not found:
        return outcome, ""
    if options.shrink:
        wanted = [runner.kind(found[0])]
        history = shrink(
            history,
            lambda smaller: wanted == [runner.kind(line) for line in run(options, smaller, seed).differences[:1]],
            options.attempts,
        )
        found, text = run(options, history, seed).differences, render.toml(render.case(history))
    if options.keep:
        text = keep(history, options.keep / f"generated-{options.release.replace('.', '')}-{seed}.toml")
    return outcome, "\n    ".join([f"DIFFERS seed {seed}", *found[:3]]) + "\n" + text


def keep(history: History, path: Path) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(render.toml(render.case(history)), encoding="utf-8")
    done = subprocess.run([sys.executable, runner.record.__file__, str(path)], capture_output=True, text=True)
    return done.stdout + done.stderr


def summarise(outcomes: list[Outcome], compared: bool) -> None:
    steps = [step for outcome in outcomes for step in outcome.recorded]
    failed = Counter(part for step in steps for part in ("plan_errors", "apply_errors") if step.get(part))
    print(f"{len(steps)} steps; Terraform fails {failed['plan_errors']} at plan and {failed['apply_errors']} at apply")
    by_kind = defaultdict(list)
    for outcome in outcomes:
        if outcome.differences:
            by_kind[runner.kind(outcome.differences[0])].append(outcome.seed)
    for kind, found in sorted(by_kind.items(), key=lambda item: -len(item[1])):
        print(f"{len(found):>4} {kind} (seeds {','.join(map(str, found[:12]))})")
    good = sum(not outcome.differences and not outcome.unrecordable for outcome in outcomes)
    print(f"{good} of {len(outcomes)} histories", "agree with Terraform" if compared else "recorded")


def main() -> int:
    options = arguments()
    if options.show is not None:
        print(render.toml(render.case(edits.history(options.show, options.release))), end="")
        return 0
    if not runner.binary(options.release).exists():
        sys.exit(f"{runner.binary(options.release)} is missing. Run tests/reference/install.sh.")
    outcomes = []
    with ProcessPoolExecutor(options.jobs) as pool:
        for outcome, text in pool.map(partial(examine, options), options.seeds):
            outcomes.append(outcome)
            print(text, end="", flush=True)
    summarise(outcomes, compared=not options.record_only)
    return int(any(outcome.differences or outcome.unrecordable for outcome in outcomes))


if __name__ == "__main__":
    sys.exit(main())
