"""Lays out a table as plain text."""

from collections.abc import Iterable, Sequence

from bpgen.wording import printable


def table_lines(
    headings: Sequence[str], rows: Iterable[Sequence[str]], width: int = 10_000
) -> list[str]:
    """Indented, borderless columns. Cells wrap to fit `width`, and are never read as markup."""
    from rich.console import Console  # takes 20 ms, which JSON output need not pay
    from rich.table import Table

    table = Table(*headings, box=None, show_header=bool(headings), padding=(0, 0, 0, 2))
    for row in rows:
        table.add_row(*map(printable, row))
    console = Console(width=width, markup=False, emoji=False, highlight=False)
    lines = console.render_lines(table, pad=False)
    return ["".join(segment.text for segment in line).rstrip() for line in lines]
