"""The Python end of a ``process`` role."""

import json
import os
import random
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

from greenroom._context import Context, Json
from greenroom._loaded_files import LoadedFiles

PROTOCOL = 1


def _as_plain(value: Json) -> Json:
    """Lets NumPy's arrays and numbers through."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be sent: use numbers, text, lists and dicts")


_encode = json.JSONEncoder(allow_nan=False, separators=(",", ":"), default=_as_plain).encode


class Role:
    """An agent's behaviour. Override what you need, and end the file with ``YourRole().serve()``.

    A message of the kind ``flag-seen`` goes to a method ``on_flag_seen(self, cx, body, sender)`` if there is
    one, and otherwise to `on`. An exception shows its traceback, and the agent is restarted.
    """

    def start(self, cx: Context) -> None:
        """Runs first, and again after a restart."""

    def on(self, cx: Context, kind: str, body: Json, sender: str) -> None:
        """Takes a message that has no method of its own. By default it counts as undeliverable."""
        cx.ignore(kind, sender)

    def step(self, cx: Context) -> None:
        """Acts for one tick, after the messages. By default the agent sleeps until a message comes."""
        cx.sleep()

    def finish(self, cx: Context) -> None:
        """Runs in place of the last step, when the agent leaves or the run ends."""

    def serve(self) -> None:
        """Plays the role over standard input and output until the run ends."""
        if sys.stdin.isatty():
            sys.exit(
                'This is a role: name it in a society, with role = "process", and run that with --trust.'
            )
        answers = _ANSWERS or _take_over_stdout()
        loaded_files = _LOADED_FILES or LoadedFiles()
        is_in_study = False
        cx: Context | None = None
        for line in sys.stdin.buffer:
            cue = json.loads(line)
            if "start" in cue:
                is_in_study = bool(cue["start"].get("list_modules"))
            if not is_in_study:
                loaded_files.stop()
            try:
                cx = cx or _new_context(cue["start"])
                # Encoded here, so that a command which JSON cannot hold is the role's error.
                result = f'"commands":{_to_json(self._play(cx, cue))}'
            except Exception as error:
                result = f'"error":{_encode(_own_traceback(error))}'
            if is_in_study and (files := loaded_files.take_new()):
                result = f'"modules":{_encode(files)},{result}'
            answers.write(f'{{"tick":{cue["tick"]},{result}}}\n'.encode())
            answers.flush()

    def _play(self, cx: Context, cue: Mapping[str, Json]) -> list[Json]:
        commands = cx._begin_step(cue)
        if "start" in cue:
            self.start(cx)
        for message in cue["messages"]:
            handler = getattr(self, "on_" + message["kind"].replace("-", "_"), None)
            if handler:
                handler(cx, message["body"], message["from"])
            else:
                self.on(cx, message["kind"], message["body"], message["from"])
        if cue.get("last"):
            self.finish(cx)
        else:
            self.step(cx)
        return commands


def _new_context(start: Mapping[str, Json]) -> Context:
    if start["protocol"] != PROTOCOL:
        raise RuntimeError(f"this package speaks protocol {PROTOCOL}, not {start['protocol']}: upgrade it")
    # A role that calls the `random` module's own functions, rather than `cx.random`, must still repeat.
    random.seed(start["seed"] + 1)
    return Context(start)


def _take_over_stdout() -> BinaryIO:
    """Keeps standard output for answers, and sends whatever else is printed to standard error."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # Only now, so that what was printed and is still buffered goes there too.
    sys.stdout.flush()
    sys.stdout = sys.stderr
    return answers


# Greenroom sets this variable for a role, whose other imports may print and read files long before it serves.
_IS_ROLE = bool(os.environ.pop("GREENROOM_ROLE", None))
_ANSWERS = _take_over_stdout() if _IS_ROLE else None
_LOADED_FILES = LoadedFiles() if _IS_ROLE else None


def _to_json(commands: Json) -> str:
    try:
        return _encode(commands)
    except ValueError:
        # JSON has no NaN. The platform takes null for one, and rejects and counts it.
        return _encode(json.loads(json.dumps(commands, default=_as_plain), parse_constant=lambda _: None))


def _own_traceback(error: Exception) -> str:
    """The traceback from the role's own code onwards."""
    frames = error.__traceback__
    while frames and frames.tb_next and Path(frames.tb_frame.f_code.co_filename) == Path(__file__):
        frames = frames.tb_next
    return "".join(traceback.format_exception(type(error), error, frames)).rstrip()
