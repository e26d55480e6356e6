"""Running a society through the ``greenroom`` program."""

import json
import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from greenroom._context import Json
from greenroom._display import run_html
from greenroom._frames import Frames, FramesInMemory
from greenroom._program import GreenroomError, call, dotted, set_flags

_RECORD_NAMES = ("events", "reports", "stories", "teams", "messages")


@dataclass(frozen=True)
class Run:
    """A finished run: its ``run.json``, its records as lists of dicts, and its tables as pandas frames."""

    metrics: dict[str, float | None]
    digest: str
    summary: dict[str, Json] = field(repr=False)
    events: list[Json] = field(repr=False)
    reports: list[Json] = field(repr=False)
    stories: list[Json] = field(repr=False)
    teams: list[Json] = field(repr=False)
    messages: list[Json] = field(repr=False)
    """Empty unless the run was traced."""
    frames: Frames = field(repr=False, compare=False)

    def _repr_html_(self) -> str:
        return run_html(self.summary)


class RunFailed(GreenroomError):
    """The run was cut short, or an agent failed too often. `run` has what there is of it."""

    def __init__(self, run: Run) -> None:
        causes = []
        for failure in run.summary["failures"]:
            culprit = failure["agent"] or "the world"
            causes.append(f"{culprit} failed at tick {failure['tick']}: {failure['cause']}")
        super().__init__("\n".join(causes) or "the run was cut short")
        self.run = run

    def __reduce__(self) -> tuple[type["RunFailed"], tuple[Run]]:
        return RunFailed, (self.run,)


def run(
    society: str | os.PathLike[str] | Mapping[str, Json] | None = None,
    *,
    seed: int | None = None,
    set: Mapping[str, Json] | None = None,
    out: str | os.PathLike[str] | None = None,
    answers: str | os.PathLike[str] | None = None,
    trust: bool = False,
    trace: bool = False,
    threads: int = 1,
    program: str | os.PathLike[str] | None = None,
) -> Run:
    """Plays one run, as ``greenroom run`` does. Warnings go to standard error.

    Args:
        society: A file, a built-in name, or a dict with the keys of a society's file. A dict's paths start
            from the current folder. The default is ``newsroom``.
        set: Dotted keys and their values, such as ``{"agents.reporters.count": 2}``.
        out: A new or empty folder in which to keep the records. Without one, none is kept.
        answers: The folder of an earlier run, whose recorded answers take the place of processes and
            language models. The seed is then by default that run's.
        trust: Lets the society start commands, use the network, and read files anywhere.
        program: The program to use, such as a Rust plug-in's. By default it is ``GREENROOM_BIN``,
            or else ``greenroom`` on the ``PATH``.
    """
    arguments = ["run", "--quiet", f"--threads={threads}"]
    if seed is not None:
        arguments.append(f"--seed={seed}")
    if answers is not None:
        arguments.append(f"--answers={os.fspath(answers)}")
    if trust:
        arguments.append("--trust")
    if trace:
        arguments.append("--trace")
    if isinstance(society, Mapping):
        arguments += set_flags(dotted({key: value for key, value in society.items() if key != "extends"}))
        society = society.get("extends", "empty")
    arguments += set_flags(set)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch if out is None else out)
        arguments.append(f"--out={folder}")
        if society is not None:
            arguments += ["--", os.fspath(society)]
        summary, is_whole = call(program, arguments)
        records = {name: _read_records(folder / f"{name}.jsonl") for name in _RECORD_NAMES}
        frames = FramesInMemory(folder, program=program) if out is None else Frames(folder, program=program)
    result = Run(
        metrics=summary["metrics"], digest=summary["digest"], summary=summary, frames=frames, **records
    )
    if not is_whole:
        raise RunFailed(result)
    return result


def _read_records(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_bytes().splitlines()] if path.exists() else []
