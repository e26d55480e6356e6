"""Running a study, here or on a cluster."""

import csv
import json
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from greenroom._context import Json
from greenroom._program import GreenroomError, InputError, Program, call, settings

# Both are slow to import, and a role that runs in its own process needs neither.
if TYPE_CHECKING:
    import distributed
    import pandas


class _Findings(dict[str, Json]):
    """pandas copies a frame's ``attrs`` deeply in every operation, which for a large study takes seconds."""

    def __deepcopy__(self, memo: object) -> "_Findings":
        return self


def study(
    study: str | os.PathLike[str],
    *,
    seeds: int | None = None,
    set: Mapping[str, Json] | None = None,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    trust: bool = False,
    retry: bool = False,
    mix_builds: bool = False,
    quiet: bool = False,
    client: "distributed.Client | str | None" = None,
    tasks: int | None = None,
    program: Program = None,
) -> "pandas.DataFrame":
    """Plays the runs that a study's folder lacks, as ``greenroom study`` does, and gives a row for each run.

    The frame is ``results.csv``. Its ``attrs["study"]`` is what the command prints with ``--json``.
    Failed runs are rows too, with a warning.

    Args:
        study: A file, or a built-in name.
        set: Dotted keys of the society and their values, for every run.
        out: The study's folder. The default is ``studies/NAME``.
        jobs: How many runs to play at once. On a cluster that is for each task, and the default is 1.
        trust: Lets the study and its society start commands, and read files anywhere.
        retry: Plays failed runs again.
        mix_builds: Lets different builds of one version of the program add to the study.
        quiet: Shows no progress on this machine.
        client: A Dask client, or the address of a scheduler, whose workers are to play the runs.
        tasks: How many tasks to split the runs into for Dask. The default is eight for each of its threads.
        program: The program to use, on the workers too. By default it is ``GREENROOM_BIN``, or else
            ``greenroom`` on the ``PATH``.
    """
    if tasks is not None and (client is None or tasks < 1):
        raise InputError("`tasks` splits a study for Dask: give 1 or more, and a `client`")
    flags = settings(set) + [f"--seeds={seeds}"] * (seeds is not None) + ["--trust"] * trust
    flags += ["--retry"] * retry + ["--mix-builds"] * mix_builds
    here = flags + [f"--out={out}"] * (out is not None) + [f"--jobs={jobs}"] * (jobs is not None)
    here += ["--quiet"] * quiet
    name = ["--", os.fspath(study)]
    if client is not None:
        from greenroom._cluster import play_on_cluster

        plan, _ = call(program, ["study", "--dry-run", *here, *name])
        if plan["waiting"]:
            play_on_cluster(client, program, plan, [*flags, f"--jobs={jobs or 1}", *name], tasks)
            here = [flag for flag in here if flag != "--retry"]
    findings, _ = call(program, ["study", *here, *name])
    if findings["runs"]["waiting"]:
        raise GreenroomError(" ".join(findings["notes"]))
    for note in findings["notes"]:
        warnings.warn(note, stacklevel=2)
    frame = _read(Path(findings["folder"]) / "results.csv", findings["text_columns"])
    frame.attrs["study"] = _Findings(findings)
    return frame


def _read(path: Path, text_columns: list[int]) -> "pandas.DataFrame":
    """Reads numbers exactly, and text as it was before it was made safe for spreadsheets."""
    import pandas

    def text(cell: str) -> str | None:
        return cell.removeprefix("'") or None

    def value(cell: str) -> Json:
        try:
            return json.loads(cell or "NaN")
        except ValueError:
            return text(cell)

    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.reader(file)
        headings = [text(heading) for heading in next(rows)]
        readers = [text if place in text_columns else value for place in range(len(headings))]
        cells = [[read(cell) for read, cell in zip(readers, row)] for row in rows]
    return pandas.DataFrame(cells, columns=pandas.Index(headings))
