"""A study's shards as Dask tasks. Files go out with each task and its runs come back: no disk is shared."""

import contextlib
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from greenroom._context import Json
from greenroom._program import GreenroomError, InputError, Program, call

try:
    import distributed
except ImportError as error:
    raise GreenroomError("a cluster needs Dask: install this package with its `dask` extra") from error

_DATABASE = "study.sqlite"
_SHARDS_PER_THREAD = 8
# An adaptive cluster has no workers until it has tasks.
_FEWEST_THREADS = 4


@dataclass(frozen=True)
class _Luggage:
    """The client's current folder, and each file's mode and contents by the path that the study gives."""

    folder: str
    files: dict[str, tuple[int, bytes]]

    @classmethod
    def pack(cls, paths: Iterable[str]) -> "_Luggage":
        return cls(
            str(Path.cwd()), {path: (Path(path).stat().st_mode, Path(path).read_bytes()) for path in paths}
        )

    def unpack(self, root: Path) -> Path:
        """Puts each file at its own full path beneath `root`, and gives the current folder there."""
        for path, (mode, contents) in self.files.items():
            target = root / Path(self.folder, path).relative_to("/")
            if not target.resolve().is_relative_to(root):
                raise InputError(f"`{path}` climbs above the top folder: give it with fewer `..`")
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(contents)
            target.chmod(mode | 0o600)
        folder = root / Path(self.folder).relative_to("/")
        folder.mkdir(parents=True, exist_ok=True)
        return folder


def play_on_cluster(
    cluster: distributed.Client | str, program: Program, plan: Json, arguments: list[str], shards: int | None
) -> None:
    """Plays the study that `--dry-run` described as `plan`, and merges its runs into its folder."""
    out = Path(plan["folder"])
    with contextlib.ExitStack() as stack:
        client = (
            stack.enter_context(distributed.Client(cluster, set_as_default=False))
            if isinstance(cluster, str)
            else cluster
        )
        threads = max(sum(client.nthreads().values()), _FEWEST_THREADS)
        count = _count(out, shards, min(plan["runs"], _SHARDS_PER_THREAD * threads))
        # One task makes the luggage, so that a worker's death costs no more than a fresh copy of it.
        luggage = client.submit(_keep, _Luggage.pack(plan["files"]), pure=False)
        tasks = {}
        for number in range(1, count + 1):
            database = out / "shards" / f"{number}-of-{count}" / _DATABASE
            earlier = database.read_bytes() if database.exists() else None
            shard = ["study", "--quiet", f"--shard={number}/{count}", *arguments]
            tasks[client.submit(_play, program, shard, luggage, earlier, pure=False)] = database
        folders = [str(database.parent) for database in tasks.values()]
        stack.callback(lambda: client.cancel(list(tasks)))
        for done, task in enumerate(distributed.as_completed(list(tasks), loop=client.loop), start=1):
            _save(tasks[task], task.result())
            del tasks[task]
            print(f"{done}/{count} shards", file=sys.stderr)
    mixing = [flag for flag in arguments if flag == "--mix-builds"]
    call(program, ["merge", f"--out={out}", *mixing, "--", *folders])


def _count(out: Path, wanted: int | None, usual: int) -> int:
    """A study that was begun keeps its number of shards, so that they can be taken up again."""
    begun = next((out / "shards").glob("*-of-*"), None)
    if begun is None:
        return wanted or usual
    count = int(begun.name.rpartition("-")[2])
    if wanted not in (None, count):
        raise InputError(f"the study in `{out}` was begun with {count} shards: leave `shards` out")
    return count


def _save(path: Path, contents: bytes) -> None:
    draft = path.with_suffix(".part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(contents)
        draft.replace(path)
    except OSError as error:
        remedy = "make room on the disk and call again; the shards saved so far are kept"
        raise GreenroomError(f"could not write {path}: {error.strerror}; {remedy}") from error


def _keep(luggage: _Luggage) -> _Luggage:
    return luggage


def _play(program: Program, arguments: list[str], luggage: _Luggage, earlier: bytes | None) -> bytes:
    """Runs on a worker. It plays what the `earlier` database of this shard lacks, and gives the new one."""
    with tempfile.TemporaryDirectory() as scratch:
        root, database = Path(scratch).resolve() / "files", Path(scratch, "shard", _DATABASE)
        folder = luggage.unpack(root)
        if earlier is not None:
            _save(database, earlier)
        command = [arguments[0], f"--out={database.parent}", *arguments[1:]]
        findings, _ = call(program, command, root=root, folder=folder)
        if findings["runs"]["waiting"]:
            # Its worker is being shut down, and Dask gives the task to another.
            raise distributed.Reschedule
        return database.read_bytes()
