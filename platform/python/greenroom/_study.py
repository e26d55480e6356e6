"""Running a study, here or on a cluster."""

import csv
import json
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from greenroom._context import Json
from greenroom._program import GreenroomError, InputError, Program, call, set_flags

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
    # The flags for wherever runs are played, and those for this machine alone.
    shared_flags = set_flags(set)
    if seeds is not None:
        shared_flags.append(f"--seeds={seeds}")
    if trust:
        shared_flags.append("--trust")
    if retry:
        shared_flags.append("--retry")
    if mix_builds:
        shared_flags.append("--mix-builds")
    local_flags = []
    if out is not None:
        local_flags.append(f"--out={out}")
    if jobs is not None:
        local_flags.append(f"--jobs={jobs}")
    if quiet:
        local_flags.append("--quiet")
    name = ["--", os.fspath(study)]

    if client is not None:
        from greenroom._cluster import play_on_cluster

        plan, _ = call(program, ["study", "--dry-run", *shared_flags, *local_flags, *name])
        if plan["waiting"]:
            play_on_cluster(client, program, plan, [*shared_flags, f"--jobs={jobs or 1}", *name], tasks)
            if retry:
                # The cluster has retried the failed runs, so this machine only makes the report.
                shared_flags.remove("--retry")
    findings, _ = call(program, ["study", *shared_flags, *local_flags, *name])
    if findings["runs"]["waiting"]:
        raise GreenroomError(" ".join(findings["notes"]))
    for note in findings["notes"]:
        warnings.warn(note, stacklevel=2)
    frame = _read_results(Path(findings["folder"]) / "results.csv", findings["text_columns"])
    frame.attrs["study"] = _Findings(findings)
    return frame


def _read_results(path: Path, text_columns: list[int]) -> "pandas.DataFrame":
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
        readers = [text if index in text_columns else value for index in range(len(headings))]
        cells = [[read(cell) for read, cell in zip(readers, row)] for row in rows]
    return pandas.DataFrame(cells, columns=pandas.Index(headings))
