"""Running a study, here or on a cluster."""

import contextlib
import hashlib
import os
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from greenroom._context import Json
from greenroom._frames import Frames
from greenroom._program import GreenroomError, InputError, Program, call, set_flags, to_toml

# Both are slow to import, and a role that runs in its own process needs neither.
if TYPE_CHECKING:
    import distributed

    from greenroom._results import Results

# The keys of a study that decide what is played, apart from its seeds.
_DESIGN_KEYS = ("society", "set", "vary", "conditions", "factors", "sample")
_HASH_DIGITS = 8


def study(
    study: str | os.PathLike[str] | Mapping[str, Json],
    *,
    seeds: int | None = None,
    set: Mapping[str, Json] | None = None,
    keep: Sequence[str] = (),
    out: str | os.PathLike[str] | None = None,
    answers: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    trust: bool = False,
    retry: bool = False,
    fail_fast: bool = False,
    mix_builds: bool = False,
    quiet: bool = False,
    client: "distributed.Client | str | None" = None,
    tasks: int | None = None,
    program: Program = None,
) -> "Results":
    """Plays the runs that a study's folder lacks, as ``greenroom study`` does, and gives a row for each run.

    The frame is ``results.csv``. Its ``attrs["study"]`` is what the command prints with ``--json``, and
    its ``frames`` has the tables that the study keeps. Failed runs are rows too, with a warning.

    Args:
        study: A file, a built-in name, or a dict with the keys of a study's file. Its ``society`` may be a
            dict too. A dict's paths start from the current folder.
        set: Dotted keys of the society and their values, for every run.
        keep: More tables to keep of each run, such as ``["teams", "agents"]``.
        out: The study's folder. The default is ``studies/NAME``, and for a dict a name that its
            society and conditions decide.
        answers: The folder of a study that kept its answers, from which to play the runs again.
        jobs: How many runs to play at once. On a cluster that is for each task, and the default is 1.
        trust: Lets the study and its society start commands, and read files anywhere.
        retry: Plays failed runs again.
        fail_fast: Plays no more once a run has failed, and raises an error with its cause.
        mix_builds: Lets different builds of one version of the program add to the study.
        quiet: Shows no progress on this machine.
        client: A Dask client, or the address of a scheduler, whose workers are to play the runs.
        tasks: How many tasks to split the runs into for Dask. The default is eight for each of its threads.
        program: The program to use, on the workers too. By default it is ``GREENROOM_BIN``, or else
            ``greenroom`` on the ``PATH``.
    """
    if tasks is not None and (client is None or tasks < 1):
        raise InputError("`tasks` splits a study for Dask: give 1 or more, and a `client`")
    if answers is not None and client is not None:
        raise InputError("recorded answers do not travel to a cluster: leave `client` out")
    # The flags for wherever runs are played, and those for this machine alone.
    shared_flags = set_flags(set)
    if seeds is not None:
        shared_flags.append(f"--seeds={seeds}")
    if trust:
        shared_flags.append("--trust")
    if answers is not None:
        shared_flags.append(f"--answers={os.fspath(answers)}")
    if retry:
        shared_flags.append("--retry")
    if fail_fast:
        shared_flags.append("--fail-fast")
    if keep:
        shared_flags.append(f"--keep={keep if isinstance(keep, str) else ','.join(keep)}")
    if mix_builds:
        shared_flags.append("--mix-builds")
    local_flags = []
    if out is None and isinstance(study, Mapping):
        out = _default_folder(study, [*set_flags(set), *([] if answers is None else [os.fspath(answers)])])
    if out is not None:
        local_flags.append(f"--out={out}")
    if jobs is not None:
        local_flags.append(f"--jobs={jobs}")
    if quiet:
        local_flags.append("--quiet")

    with _as_file(study) as path:
        name = ["--", path]
        if client is not None:
            from greenroom._cluster import play_on_cluster

            plan, _ = call(program, ["study", "--dry-run", *shared_flags, *local_flags, *name])
            if plan["waiting"] and not plan["is_budget_spent"]:
                play_on_cluster(client, program, plan, [*shared_flags, f"--jobs={jobs or 1}", *name], tasks)
                if retry:
                    # The cluster has retried the failed runs, so this machine only makes the report.
                    shared_flags.remove("--retry")
        findings, _ = call(program, ["study", *shared_flags, *local_flags, *name])
    if fail_fast and findings["failures"]:
        failure = findings["failures"][0]
        raise GreenroomError(f"a run failed: {failure['cause']}\nto play it alone: {failure['command']}")
    if findings["runs"]["waiting"]:
        raise GreenroomError(" ".join(findings["notes"]))
    for note in findings["notes"]:
        warnings.warn(note, stacklevel=2)

    from greenroom._results import read_results

    return read_results(findings, Frames(findings["folder"], program=program))


def _default_folder(study: Mapping[str, Json], flags: list[str]) -> Path:
    """A folder that is the same whenever the same runs would be played, so that a cell can be run again."""
    design = to_toml([{key: study[key] for key in _DESIGN_KEYS if key in study}, flags])
    return Path("studies", "study-" + hashlib.sha256(design.encode()).hexdigest()[:_HASH_DIGITS])


@contextlib.contextmanager
def _as_file(study: str | os.PathLike[str] | Mapping[str, Json]) -> Iterator[str]:
    """A study's name or path. A dict goes to a file in the current folder, since its paths start there."""
    if not isinstance(study, Mapping):
        yield os.fspath(study)
        return
    text = "".join(f"{to_toml(str(key))} = {to_toml(value)}\n" for key, value in study.items())
    handle, path = tempfile.mkstemp(prefix="study-", suffix=".toml", dir=".")
    try:
        with os.fdopen(handle, "w", encoding="utf-8") as file:
            file.write(text)
        yield Path(path).name
    except InputError as error:
        raise InputError(str(error).replace(Path(path).name, "the study")) from None
    finally:
        Path(path).unlink()
