"""Reads the lessons as their tests need them."""

import re
import runpy
import sys
from pathlib import Path

import nbformat

import tfnb

ROOT = Path(__file__).parents[2]
NOTEBOOKS = ROOT / "notebooks"
INDEX, *LESSONS = sorted(NOTEBOOKS.glob("[0-9][0-9]-*.ipynb"))


def number(path):
    return path.name[:2]


def read(path):
    return nbformat.read(path, as_version=4)


def prose(path):
    return "\n".join(cell.source for cell in read(path).cells if cell.cell_type == "markdown")


def files(lesson, name):
    """The files behind a name, as the lesson's own cells leave them."""
    found = {}
    for cell in read(lesson).cells:
        head, _, text = cell.source.partition("\n")
        if match := re.fullmatch(rf"%%tf {name} ?(\S*)", head):
            found[match[1] or "main.tf"] = text + "\n"
        elif match := re.fullmatch(rf'{name} = tfnb\.load\("(.*)"\)', head):
            found = dict(tfnb.load(NOTEBOOKS / match[1]).files)
    assert found
    return found


def exercise(lesson):
    sys.path.insert(0, str(NOTEBOOKS))  # as it is for a lesson's kernel
    try:
        return runpy.run_path(str(NOTEBOOKS / "exercises" / f"lesson{number(lesson)}.py"))["exercise"]
    finally:
        sys.path.remove(str(NOTEBOOKS))
