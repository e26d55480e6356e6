"""A study's runs as Dask tasks. Files go out with each task and its runs come back: no disk is shared."""

import contextlib
import json
import os
import sys
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from greenroom._context import Json
from greenroom._program import GreenroomError, InputError, Program, call, environment

try:
    import distributed
except ImportError as error:
    raise GreenroomError("a cluster needs Dask: install this package with its `dask` extra") from error

_DATABASE = "study.sqlite"
_TASKS_PER_THREAD = 8
# An adaptive cluster has no workers until it has tasks.
_MIN_THREADS = 4
# The variables through which the program looks for a role's code.
_SEARCH_PATHS = ("PATH", "PYTHONPATH", "NODE_PATH", "PERL5LIB", "RUBYLIB", "CLASSPATH")


@dataclass(frozen=True)
class _FileBundle:
    """The client's current folder and search paths, and each file's mode and contents by its path."""

    folder: str
    search_paths: dict[str, list[str]]
    files: dict[str, tuple[int, bytes]]

    @classmethod
    def pack(cls, paths: Iterable[str]) -> "_FileBundle":
        variables = environment()
        search_paths = {
            name: variables[name].split(os.pathsep) for name in _SEARCH_PATHS if name in variables
        }
        files = {path: (Path(path).stat().st_mode, Path(path).read_bytes()) for path in paths}
        return cls(str(Path.cwd()), search_paths, files)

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

    def variables(self, root: Path) -> dict[str, str]:
        """The worker's environment, in which what was unpacked beneath `root` is found after its own."""
        # The program looks for files beneath GREENROOM_ROOT, each at its own full path.
        variables = environment() | {"GREENROOM_ROOT": str(root)}
        for name, folders in self.search_paths.items():
            entries = [variables[name]] if variables.get(name) else []
            for folder in filter(None, folders):
                if not Path(folder).is_absolute():
                    entries.append(folder)
                elif (unpacked := root / folder.lstrip("/")).is_dir():
                    entries.append(str(unpacked))
            if entries:
                variables[name] = os.pathsep.join(entries)
        return variables


def play_on_cluster(
    cluster: distributed.Client | str, program: Program, plan: Json, arguments: list[str], tasks: int | None
) -> None:
    """Plays the runs that ``--dry-run`` gave as waiting, and adds them to the folder as they come."""
    with contextlib.ExitStack() as stack:
        if isinstance(cluster, str):
            client = stack.enter_context(distributed.Client(cluster, set_as_default=False))
        else:
            client = cluster
        threads = max(sum(client.nthreads().values()), _MIN_THREADS)
        task_count = min(len(plan["waiting"]), tasks or _TASKS_PER_THREAD * threads)
        # As a task's result, the bundle is sent to each worker once, and made again if its holders die.
        bundle = client.submit(_identity, _FileBundle.pack(plan["files"]), pure=False)
        pending = {
            client.submit(_play, program, arguments, bundle, json.dumps(runs), pure=False)
            for runs in _split(plan["waiting"], task_count)
        }
        stack.callback(lambda: client.cancel(list(pending)))
        merge_flags = ["--mix-builds"] if "--mix-builds" in arguments else []
        for batch in distributed.as_completed(list(pending), loop=client.loop).batches():
            pending.difference_update(batch)
            results = [task.result() for task in batch if task.status == "finished"]
            databases = [database for database, _ in results]
            is_budget_spent = _merge(program, databases, plan["folder"], merge_flags)
            for task in batch:
                if task.status != "finished":
                    # This raises the task's error, now that the other tasks' runs are safe.
                    task.result()
            print(f"{task_count - len(pending)}/{task_count} tasks", file=sys.stderr)
            if is_budget_spent or any(has_given_up for _, has_given_up in results):
                return


def _split(runs: list[Json], count: int) -> list[list[Json]]:
    """Splits runs into `count` consecutive parts of nearly equal size."""
    return [runs[len(runs) * index // count : len(runs) * (index + 1) // count] for index in range(count)]


def _merge(program: Program, databases: list[bytes], out: str, flags: list[str]) -> bool:
    """Adds runs to the study's folder. Says whether the study has now spent its budget of tokens."""
    if not databases:
        return False
    with tempfile.TemporaryDirectory() as scratch:
        folders = [Path(scratch, str(number)) for number in range(len(databases))]
        for folder, database in zip(folders, databases):
            folder.mkdir()
            (folder / _DATABASE).write_bytes(database)
        findings, _ = call(program, ["merge", "--partial", f"--out={out}", *flags, *map(str, folders)])
    return bool(findings["is_budget_spent"])


def _identity(bundle: _FileBundle) -> _FileBundle:
    return bundle


def _play(program: Program, arguments: list[str], bundle: _FileBundle, runs: str) -> tuple[bytes, bool]:
    """Runs on a worker. Gives a database of the runs that it played, and whether it gave up early."""
    with tempfile.TemporaryDirectory() as scratch:
        scratch_folder = Path(scratch).resolve()
        root = scratch_folder / "files"
        out = scratch_folder / "runs"
        only = scratch_folder / "share.json"
        only.write_text(runs)
        command = ["study", "--quiet", f"--out={out}", f"--only={only}", *arguments]
        folder = bundle.unpack(root)
        findings, _ = call(program, command, variables=bundle.variables(root), folder=folder)
        has_failed_fast = "--fail-fast" in arguments and findings["runs"]["failed"] > 0
        has_given_up = has_failed_fast or findings["is_budget_spent"]
        if not has_given_up and findings["runs"]["ok"] + findings["runs"]["failed"] < len(json.loads(runs)):
            # Its worker is being shut down, and Dask gives the task to another.
            raise distributed.Reschedule
        return (out / _DATABASE).read_bytes(), has_given_up
