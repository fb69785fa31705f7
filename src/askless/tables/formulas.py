"""Find formulas that were written to a workbook and never calculated.

Libraries that write workbooks calculate nothing. They save a formula with no value, or with 0
and a request to calculate on opening. The reader of cells sees only that value.
"""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

_FORMULA = re.compile(rb"<(\w+:)?f[ >/]")


def uncalculated(path: Path, sheet: str, first_row: int) -> dict[int, str]:
    """By column, counting from 0, a cell such as "C2" from `first_row` on with such a formula."""
    with zipfile.ZipFile(path) as book:
        contents = ElementTree.fromstring(book.read("xl/workbook.xml"))
        xml = book.read(_sheet_file(book, contents, sheet))
    if not _FORMULA.search(xml):
        return {}
    settings = contents.find("{*}calcPr")
    is_stale = settings is not None and settings.get("fullCalcOnLoad") in ("1", "true")
    valueless: dict[int, str] = {}
    zeros: dict[int, str] = {}
    has_results: set[int] = set()
    for place, row, column, value in _formulas(xml):
        if row < first_row:
            continue
        if value is None:
            valueless.setdefault(column, place)
        elif value in ("", "0") and is_stale:
            zeros.setdefault(column, place)
        else:
            has_results.add(column)  # the writer gave its own results, of which some may be 0
    return {at: place for at, place in zeros.items() if at not in has_results} | valueless


def _sheet_file(book: zipfile.ZipFile, contents: ElementTree.Element, name: str) -> str:
    sheet = next(s for s in contents.iterfind("{*}sheets/{*}sheet") if s.get("name") == name)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
    target = next(other.get("Target", "") for other in links if other.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _formulas(xml: bytes) -> Iterator[tuple[str, int, int, str | None]]:
    """Each formula's cell, row, column and saved value. Only text may be saved as empty."""
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if not element.tag.endswith("}row"):
            continue
        for cell in element:
            place = re.fullmatch(r"([A-Z]+)([0-9]+)", cell.get("r", ""))
            if place and cell.find("{*}f") is not None:
                column = sum(26**at * (ord(c) - 64) for at, c in enumerate(reversed(place[1]))) - 1
                value = cell.findtext("{*}v") or ("" if cell.get("t") == "str" else None)
                yield place[0], int(place[2]), column, value
        element.clear()
