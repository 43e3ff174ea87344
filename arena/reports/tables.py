"""Renders a table in each format, with users' text kept as text."""

import csv
import io
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, TextIO

from tabulate import tabulate

from arena.text import printable


class Format(StrEnum):
    TABLE = "table"
    MARKDOWN = "markdown"
    CSV = "csv"
    JSON = "json"
    HTML = "html"


@dataclass(frozen=True)
class Layout:
    """The same facts twice: `data` for programs, and `headers` and `cells` for people."""

    data: Sequence[Mapping[str, Any]] | Mapping[str, Any]
    keys: Sequence[str]
    """The columns of its CSV. Empty if `data` is one map, whose own keys are used."""
    headers: Sequence[str]
    cells: Sequence[Sequence[object]]
    left: Sequence[int] = (0,)
    """The indexes of the columns that hold words, and so align left. The others hold numbers."""


def render(table: Layout, form: Format) -> str:
    if form is Format.JSON:
        return json.dumps(table.data, indent=2)
    if form is Format.CSV:
        return _csv(table)
    escape = _markdown if form is Format.MARKDOWN else _one_line
    aligned = ["left" if column in table.left else "right" for column in range(len(table.headers))]
    return tabulate(
        [[escape(str(cell)) for cell in row] for row in table.cells],
        [escape(header) for header in table.headers],
        tablefmt={Format.TABLE: "simple", Format.MARKDOWN: "pipe", Format.HTML: "html"}[form],
        disable_numparse=True,
        colalign=aligned if table.cells else None,
    )


def _one_line(text: str) -> str:
    return re.sub(r"\s*[\n\t]\s*", " ", printable(text))


def _markdown(text: str) -> str:
    """The text on one line, escaped so that it is no markup. A _ inside a word needs no escape."""
    text = re.sub(r"([\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", _one_line(text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _csv(table: Layout) -> str:
    rows = [_flat(table.data)] if isinstance(table.data, Mapping) else table.data
    out = io.StringIO()
    write_csv(out, table.keys or list(rows[0]), rows)
    return out.getvalue().removesuffix("\n")


def write_csv(out: TextIO, keys: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """Write a header and the rows, one at a time, in a form that is safe in a spreadsheet."""
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(map(_inert, keys))
    writer.writerows([_inert(row[key]) for key in keys] for row in rows)


def _flat(data: Mapping[str, Any]) -> dict[str, Any]:
    """The map with each inner map's items raised to the top, under keys such as "move_ms.max"."""
    flat = {}
    for key, value in data.items():
        if isinstance(value, Mapping):
            flat.update({f"{key}.{inner}": item for inner, item in value.items()})
        else:
            flat[key] = value
    return flat


def _inert(value: object) -> object:
    """A value as a cell of CSV.

    Text that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    if isinstance(value, list | tuple | dict):
        value = json.dumps(value)
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip()[:1] in ("=", "+", "-", "@") else text
