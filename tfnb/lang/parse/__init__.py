"""HCL text to a syntax tree: python-hcl2's grammar, corrected where it differs from Terraform.

`lexer` makes tokens, `table` has Lark build the parser's table, `driver` runs it, `nodes` and `templates` build the
tree, and `mistakes` names the errors. JSON has a small reader of its own, `json_syntax`.
"""

from __future__ import annotations

from typing import cast

from tfnb.errors import Source, error
from tfnb.lang.parse.driver import parse_string, parse_whole
from tfnb.lang.parse.json_syntax import JSON_ESCAPE, decode_json_escape, parse_json
from tfnb.lang.parse.lexer import Lexer
from tfnb.lang.parse.strings import ESCAPE, decode_escape, unescape
from tfnb.lang.syntax import Body, Expression, Literal

__all__ = ["parse_expression", "parse_file", "parse_json", "parse_template", "reparse"]


def parse_file(source: Source) -> Body:
    return cast(Body, parse_whole(source, Lexer.file, "start"))


def parse_expression(source: Source) -> Expression:
    """One expression, in which line breaks mean nothing, as if it stood in parentheses."""
    return cast(Expression, parse_whole(source, Lexer.expression, "whole_expression"))


def parse_template(source: Source) -> Expression:
    """A template file, in which quotes and backslashes are plain text."""
    return cast(Expression, parse_whole(source, Lexer.template, "whole_expression"))


def reparse(expression: Expression) -> Expression:
    """Reads the content of a quoted string as an expression, as for JSON's `"depends_on": ["a.b"]`.

    Anything but a string literal is returned as it is.
    """
    source, start, _ = expression.span
    written = expression.span.text
    if not (isinstance(expression, Literal) and written.startswith('"')):
        return expression
    escapes = (JSON_ESCAPE, decode_json_escape) if source.name.endswith(".json") else (ESCAPE, decode_escape)
    try:
        text, places = unescape(written[1:-1], start + 1, *escapes)
    except ValueError as problem:
        raise error("Invalid escape sequence", str(problem), expression.span) from None
    return cast(Expression, parse_string(source, text, places, Lexer.expression))
