"""CSV as spreadsheets save it. No cell is interpreted, so no date or number can be misread."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile

from workyard.surfaces.shapes import ArtifactTable

MAX_ROWS = 2_000
MAX_COLUMNS = 100
MAX_LINES_ABOVE = 10
_SAMPLE_ROWS = 50
_DELIMITERS = "\t;,|"
"""The earlier wins a tie: commas turn up inside cells far more often than tabs and semicolons do."""
_EXCEL_HINT = re.compile(r'"?sep=([^"\r\n])"?(?:\r\n?|\n)', re.IGNORECASE)


def read_table(text: str, warnings: list[str]) -> ArtifactTable:
    if hint := _EXCEL_HINT.match(text):
        text, delimiter = text[hint.end() :], hint[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _regularity(text, each))
    rows = _rows(text, delimiter, MAX_LINES_ABOVE + MAX_ROWS + 2, warnings)
    above = [row[0] for row in takewhile(lambda row: len(row) == 1, rows)]
    if len(above) > MAX_LINES_ABOVE or len(above) == len(rows):
        above = []
    header, *body = rows[len(above) :] or [[]]
    width = max(map(len, [header, *body]))
    if len(body) > MAX_ROWS:
        warnings.append(f"Only the first {MAX_ROWS:,} rows are shown.")
    if width > MAX_COLUMNS:
        warnings.append(f"Only the first {MAX_COLUMNS} columns are shown.")
    width = min(width, MAX_COLUMNS)
    header, *body = [(row + [""] * width)[:width] for row in [header, *body[:MAX_ROWS]]]
    return ArtifactTable(above=above, header=header, rows=body)


def _regularity(text: str, delimiter: str) -> int:
    """How many rows it splits alike. `csv.Sniffer` is misled by a title, and by decimal commas."""
    widths = Counter[int]()
    with suppress(csv.Error):
        widths.update(len(row) for row in islice(_reader(text, delimiter), _SAMPLE_ROWS) if row)
    unsplit, alike = widths.pop(1, 0), max(widths.values(), default=0)
    return alike if 2 * alike >= unsplit else 0


def _rows(text: str, delimiter: str, limit: int, warnings: list[str]) -> list[list[str]]:
    """Without the empty rows, and the empty cells at a row's end, that spreadsheets pad with."""
    rows: list[list[str]] = []
    try:
        for row in _reader(text, delimiter):
            while row and not row[-1].strip():
                row.pop()
            if row:
                rows.append(row)
            if len(rows) == limit:
                break
    except csv.Error:
        warnings.append(f"The rest is left out: a cell after row {len(rows)} is too long. Is a quote open?")
    return rows


def _reader(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
