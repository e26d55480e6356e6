"""The tidy tables of a run or a study, as pandas frames."""

import os
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from greenroom._program import Program, call

# It is slow to import, and a role that runs in its own process does not need it.
if TYPE_CHECKING:
    import pandas


class Frames:
    """The tables in the folder of a run or of a study. Each is read when it is first asked for.

    A study has those that its ``keep`` names, and each row starts with its condition's keys and its ``seed``.
    What roles have recorded is ``frames["record.KIND"]``.
    """

    def __init__(self, folder: str | os.PathLike[str], *, program: Program = None) -> None:
        self._folder = Path(folder).absolute()
        self._program = program
        self._read: dict[str, pandas.DataFrame] = {}

    def __getitem__(self, name: str) -> "pandas.DataFrame":
        if name not in self._read:
            self._read[name] = self._read_table(self._folder, name)
        # A copy, so that a cell which changes its frame gives the same when it is run again.
        return self._read[name].copy()

    def _read_table(self, folder: Path, name: str) -> "pandas.DataFrame":
        import pandas

        table, _ = call(self._program, ["table", "--", str(folder), name])
        frame = pandas.DataFrame(table["rows"], columns=pandas.Index(table["columns"]))
        # pandas takes a column with no value at all for text, and then refuses to average it.
        blank = [column for column in frame.columns if frame[column].isna().all()]
        return frame.astype(dict.fromkeys(blank, float))

    def __repr__(self) -> str:
        return f"Frames({str(self._folder)!r})"

    @property
    def agents(self) -> "pandas.DataFrame":
        """A row for each agent: its keys, what was learned of it, and its metrics."""
        return self["agents"]

    @property
    def teams(self) -> "pandas.DataFrame":
        """A row for each request for a team."""
        return self["teams"]

    @property
    def invitations(self) -> "pandas.DataFrame":
        """A row for each invitation to a team."""
        return self["invitations"]

    @property
    def events(self) -> "pandas.DataFrame":
        """A row for each thing that happened."""
        return self["events"]

    @property
    def reports(self) -> "pandas.DataFrame":
        """A row for each claim of a reporter."""
        return self["reports"]

    @property
    def stories(self) -> "pandas.DataFrame":
        """A row for each story, as it was last worded."""
        return self["stories"]

    @property
    def incidents(self) -> "pandas.DataFrame":
        """A row for each incident."""
        return self["incidents"]

    @property
    def paths(self) -> "pandas.DataFrame":
        """A row for each body, every ``record.every``."""
        return self["paths"]

    @property
    def series(self) -> "pandas.DataFrame":
        """A row for each metric that ``record.series`` names, every ``record.every``."""
        return self["series"]

    @property
    def links(self) -> "pandas.DataFrame":
        """A row for each link of ``network.links``."""
        return self["links"]


class FramesInMemory(Frames):
    """The frames of a run whose folder is not kept. It holds the files that they are made from."""

    def __init__(self, folder: Path, *, program: Program = None) -> None:
        super().__init__(folder, program=program)
        needed = [*folder.glob("*.jsonl"), *folder.glob("run.json"), *folder.glob("replay.jsonl.gz")]
        self._files: Mapping[str, bytes] = {
            path.name: path.read_bytes() for path in needed if path.stem not in ("answers", "messages")
        }

    def _read_table(self, folder: Path, name: str) -> "pandas.DataFrame":
        with tempfile.TemporaryDirectory() as scratch:
            for file_name, contents in self._files.items():
                Path(scratch, file_name).write_bytes(contents)
            return super()._read_table(Path(scratch), name)

    def __repr__(self) -> str:
        return "Frames(in memory)"
