"""Runs lessons and saves their outputs. A lesson whose outputs have not changed stays the same, byte for byte.

python tools/refresh_lessons.py [--check] [NOTEBOOK ...]
"""

from __future__ import annotations

import argparse
import runpy
import sys
from pathlib import Path
from typing import Any

import nbformat
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

LESSONS = Path(__file__).resolve().parent.parent / "notebooks"
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
MAY_FAIL = "raises-exception"

lasting = runpy.run_path(str(LESSONS / "conftest.py"))["lasting"]


class LessonError(Exception):
    pass


def refreshed(path: Path) -> str:
    """The notebook's text, with the outputs of a fresh run."""
    notebook: Any = nbformat.read(path, as_version=4)  # type: ignore[no-untyped-call]
    own = {name: notebook.metadata[name] for name in ("tfnb",) if name in notebook.metadata}
    _run(notebook, path.parent)
    notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}, **own}
    for cell in notebook.cells:
        tags = cell.metadata.get("tags")
        cell.metadata = {"tags": tags} if tags else {}
        if cell.cell_type == "code":
            cell.outputs = lasting(cell.outputs)
            if MAY_FAIL in (tags or ()) and not any(output.output_type == "error" for output in cell.outputs):
                raise LessonError(f"This cell is tagged {MAY_FAIL}, but did not fail:\n{cell.source}")
    return f"{nbformat.writes(notebook)}\n"  # type: ignore[no-untyped-call]


def _run(notebook: Any, folder: Path) -> None:
    # With no folders to search, "python3" is the Python that runs this script.
    kernel = AsyncKernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, kernel, record_timing=False, store_widget_state=False, coalesce_streams=True)
    try:
        client.execute(cwd=str(folder), cleanup_kc=True)
    except CellExecutionError as failure:
        raise LessonError(str(failure)) from None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("notebooks", nargs="*", type=Path, help="default: every lesson")
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if a notebook would change")
    arguments = parser.parse_args()
    status = 0
    for path in arguments.notebooks or sorted(LESSONS.glob("*.ipynb")):
        try:
            text = refreshed(path).encode()
        except (LessonError, OSError) as failure:
            print(f"{path.name}: failed\n{failure}", file=sys.stderr)
            status = 1
            continue
        if text == path.read_bytes():
            print(f"{path.name}: unchanged")
        elif arguments.check:
            print(f"{path.name}: out of date")
            status = 1
        else:
            path.write_bytes(text)
            print(f"{path.name}: refreshed")
    return status


if __name__ == "__main__":
    sys.exit(main())
