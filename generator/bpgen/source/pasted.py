"""Cleans pasted YAML: tabs, no-break spaces, curly quotes and Markdown code fences.

Lines keep their numbers. Quoted strings and the bodies of `|` and `>` blocks stay as they are.
"""

import re
from collections.abc import Iterator

from bpgen.diagnostics import BlueprintError, Diagnostic, Location

_NO_BREAK = "\u00a0\u2007\u2009\u202f\u3000"  # no-break spaces, and other Unicode spaces
_INVISIBLE = "\u200b\u2060\ufeff"
_BLANK = f" \t{_NO_BREAK}"
_NEEDS_CLEANING = re.compile(f"[\t{_NO_BREAK}{_INVISIBLE}\u2018\u201c\u201e]|```")
_FENCE = re.compile(r"```[\w-]*\s*")
_OPENS_BLOCK = re.compile(r"[^#]*?[:-]\s+(?:&\S+\s+)?[|>][-+0-9]{0,2}\s*(?:#.*)?")
_TOKEN = re.compile(
    rf"""
      (?<![^\s:,\[{{]) (?: "(?:[^"\\]|\\.)*+" | '(?:[^']|'')*+' | \#[^\n]*+ )
    | (?<![^\s:,\[{{]) [\u2018\u201c\u201e] (?P<curly> [^\n\u2018\u2019\u201c\u201d\u201e]*+ )
      [\u2019\u201c\u201d] (?= [{_BLANK}]*+ (?: $ | [,:\]}}\#] ) )
    | (?P<gap> (?<=[-:,\[{{]) [{_BLANK}]++ | (?<![{_BLANK}]) [{_BLANK}]++ (?= $ | [\#\]}}] ) )
    | (?P<invisible> [{_INVISIBLE}] )
    """,
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)


def clean_pasted(text: str, name: str) -> str:
    if not _NEEDS_CLEANING.search(text):
        return text
    lines = text.split("\n")
    pieces: list[str] = []
    structure: list[str] = []
    indents: dict[str, int] = {}  # the first line that starts with a tab, and with a space
    for number, (line, block_indent) in enumerate(_with_block_indents(lines), start=1):
        if block_indent is None:
            indent = _indent(line)
            if indent and line.strip() and not line.lstrip().startswith("#"):
                indents.setdefault("tab" if indent[0] == "\t" else "space", number)
            structure.append("" if _FENCE.fullmatch(line) else _indent_with_spaces(line, indent))
            continue
        if structure:
            pieces.append(_TOKEN.sub(_fix_token, "\n".join(structure)))
            structure = []
        pieces.append(_block_line(line, block_indent, Location(name, number, excerpt=line)))
    if len(indents) > 1 and not text.lstrip().startswith("{"):
        at = Location(name, indents["tab"], excerpt=lines[indents["tab"] - 1])
        message = f"this line is indented with a tab, but line {indents['space']} with spaces"
        raise BlueprintError(Diagnostic("mixed-indentation", at, message, "indent with spaces"))
    return "\n".join(
        [*pieces, _TOKEN.sub(_fix_token, "\n".join(structure))] if structure else pieces
    )


def _with_block_indents(lines: list[str]) -> Iterator[tuple[str, str | None]]:
    """Each line, with the indentation of the block scalar that it is in, if any."""
    parent: int | None = None
    block: str | None = None
    for line in lines:
        indent = _indent(line)
        if parent is not None and (not line.strip() or _depth(indent) > parent):
            block = block or (indent if line.strip() else None)
            yield line, block or ""
            continue
        opens = len(line) < 500 and _OPENS_BLOCK.fullmatch(line)
        parent, block = _depth(indent) if opens else None, None
        yield line, None


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip(_BLANK))]


def _depth(indent: str) -> int:
    return len(indent) + indent.count("\t")


def _indent_with_spaces(line: str, indent: str) -> str:
    return " " * _depth(indent) + line[len(indent) :]


def _block_line(line: str, indent: str, at: Location) -> str:
    if not indent or not line.startswith(indent):
        return line if line.strip() else ""
    if set(indent) & set(_NO_BREAK) and set(line[len(indent) :]) & set(_NO_BREAK):
        message = "this text has no-break spaces, and bpgen cannot tell which are intended"
        raise BlueprintError(Diagnostic("no-break-space", at, message, "retype them as spaces"))
    return _indent_with_spaces(line, indent)


def _fix_token(match: re.Match[str]) -> str:
    if match["curly"] is not None:
        return "'" + match["curly"].replace("'", "''") + "'"
    if match["gap"]:
        return " " * len(match["gap"])
    return "" if match["invisible"] else match[0]
