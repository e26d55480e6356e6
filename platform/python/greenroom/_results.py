"""The frame that a study gives. It is a module of its own, since pandas is slow to import."""

import csv
import json
from pathlib import Path

import pandas

from greenroom._context import Json
from greenroom._display import study_html
from greenroom._frames import Frames


class _Findings(dict[str, Json]):
    """pandas copies a frame's ``attrs`` deeply in every operation, which for a large study takes seconds."""

    def __deepcopy__(self, memo: object) -> "_Findings":
        return self


class Results(pandas.DataFrame):
    """A study's ``results.csv``, with a row for each run. Whatever is made from it is a plain frame."""

    # pandas pickles these, and does not take them for columns.
    _metadata = ["frames"]

    frames: Frames
    """The tables that the study keeps."""

    def _repr_html_(self) -> str:
        return study_html(self.attrs["study"])


def read_results(findings: Json, frames: Frames) -> Results:
    """Reads numbers exactly, and text as it was before it was made safe for spreadsheets."""

    def text(cell: str) -> str | None:
        return cell.removeprefix("'") or None

    def value(cell: str) -> Json:
        try:
            return json.loads(cell or "NaN")
        except ValueError:
            return text(cell)

    with Path(findings["folder"], "results.csv").open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file)
        headings = [text(heading) for heading in next(rows)]
        readers = [text if index in findings["text_columns"] else value for index in range(len(headings))]
        cells = [[read(cell) for read, cell in zip(readers, row)] for row in rows]
    results = Results(cells, columns=pandas.Index(headings))
    results.attrs["study"] = _Findings(findings)
    results.frames = frames
    return results
