"""Calling the ``greenroom`` program."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from greenroom._context import Json

Program = str | os.PathLike[str] | None

# The exit status with which the program refuses its input.
_BAD_INPUT_STATUS = 2
# How long an interrupted program has to store its runs, in seconds.
_STOP_TIMEOUT = 10


class GreenroomError(Exception):
    """A society or a study could not be run."""


class InputError(GreenroomError):
    """A file or an argument is wrong. The message says where, and what would work."""


def call(
    program: Program,
    arguments: Sequence[str],
    *,
    variables: Mapping[str, str] | None = None,
    folder: Path | None = None,
) -> tuple[Json, bool]:
    """Gives what a command prints with ``--json``, and whether all went well.

    Its progress and warnings are passed on as they come. `variables` and `folder` are for files that
    have travelled: the environment that finds them, and the current folder among them.
    """
    command = [find_program(program), arguments[0], "--json", *arguments[1:]]
    with tempfile.TemporaryFile() as output:
        with subprocess.Popen(
            command, stdout=output, stderr=subprocess.PIPE, cwd=folder, env=variables or environment()
        ) as process:
            try:
                error = _forward_log(process.stderr or ())
            except BaseException:
                # A notebook's interrupt reaches only Python.
                process.terminate()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.communicate(timeout=_STOP_TIMEOUT)
                process.kill()
                raise
        output.seek(0)
        printed = output.read()
    if not printed:
        message = error.removeprefix("error: ").rstrip() or f"{command[0]} ended with {process.returncode}"
        raise (InputError if process.returncode == _BAD_INPUT_STATUS else GreenroomError)(message)
    sys.stderr.write(error)
    return json.loads(printed), process.returncode == 0


def _forward_log(lines: Iterable[bytes]) -> str:
    """Copies the program's log to standard error, up to any error message, which is returned instead."""
    error = ""
    for raw in lines:
        line = raw.decode(errors="replace")
        if error or line.startswith("error: "):
            error += line
        else:
            sys.stderr.write(line)
    return error


def environment() -> dict[str, str]:
    """The program's environment, in which a role's ``python3`` is this one, and so has this package."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    return {**os.environ, "PATH": path}


def set_flags(keys: Mapping[str, Json] | None) -> list[str]:
    """A ``--set`` flag for each dotted key."""
    return [f"--set={key}={to_toml(value)}" for key, value in (keys or {}).items()]


def dotted(table: Mapping[str, Json]) -> dict[str, Json]:
    """A nested table as dotted keys, so that an error can name the one that is wrong."""
    keys: dict[str, Json] = {}
    for key, value in table.items():
        is_table = isinstance(value, Mapping) and len(value) > 0
        # A flag's key cannot hold these, so a table that has them stays one value.
        if is_table and not any(mark in str(inner) for inner in value for mark in ".="):
            keys.update({f"{key}.{inner}": item for inner, item in dotted(value).items()})
        else:
            keys[str(key)] = value
    return keys


def find_program(program: Program) -> str:
    wanted = os.fspath(program or os.environ.get("GREENROOM_BIN") or "greenroom")
    if found := shutil.which(wanted):
        return str(Path(found).absolute())
    remedy = (
        "install it with `cargo install --locked --path platform` in Greenroom's folder, or set GREENROOM_BIN"
    )
    raise GreenroomError(f"there is no program `{wanted}`: {remedy}")


def to_toml(value: Json) -> str:
    """A value as inline TOML. NumPy's arrays and numbers, and paths, are converted."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{to_toml(str(key))} = {to_toml(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple | range):
        return "[" + ", ".join(map(to_toml, value)) + "]"
    if isinstance(value, os.PathLike):
        value = os.fspath(value)
    if not isinstance(value, str | int | float):
        raise InputError(f"a society cannot hold {value!r}: give text, numbers, booleans, lists and dicts")
    return repr(value) if isinstance(value, float) else json.dumps(value, ensure_ascii=False)
