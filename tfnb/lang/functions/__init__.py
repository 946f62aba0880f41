"""Terraform's built-in functions. To add one, write it in its family's file under `@function` (see table.py)."""

from tfnb.lang.functions import (  # noqa: F401  (importing a family fills the table)
    conversions,
    crypto,
    dates,
    encoding,
    files,
    formatting,
    json_text,
    lists,
    maps,
    networks,
    numeric,
    patterns,
    searching,
    sets,
    strings,
    templates,
    tfvars,
    yaml_reader,
    yaml_writer,
)
from tfnb.lang.functions.call import call_function

__all__ = ["call_function"]
