"""Answering Greenroom in lines of JSON on standard output, as a role or a scorer does."""

import json
import os
import sys
import traceback
from pathlib import Path
from typing import BinaryIO

from greenroom._context import Json
from greenroom._loaded_files import LoadedFiles


def as_plain(value: Json) -> Json:
    """Lets NumPy's arrays and numbers through."""
    if hasattr(value, "tolist"):
        return value.tolist()
    raise TypeError(f"a {type(value).__name__} cannot be sent: use numbers, text, lists and dicts")


encode = json.JSONEncoder(allow_nan=False, separators=(",", ":"), default=as_plain).encode


class Answers:
    """Standard output, which from now on takes only answers."""

    def __init__(self) -> None:
        self._output = _OUTPUT or _take_over_stdout()
        self._loaded_files = _LOADED_FILES or LoadedFiles()
        self._is_in_study = False

    def watch_files(self, is_in_study: bool) -> None:
        """Says whether answers are to list the files that the program loads, as a study wants."""
        self._is_in_study = is_in_study
        if not is_in_study:
            self._loaded_files.stop()

    def send(self, entries: str) -> None:
        """Writes one answer, given as the entries of a JSON object."""
        if self._is_in_study and (files := self._loaded_files.take_new()):
            entries = f'{entries},"modules":{encode(files)}'
        self._output.write(f"{{{entries}}}\n".encode())
        self._output.flush()


def error_entry(error: Exception, caller: str) -> str:
    """The entry that reports an exception, without the frames of the file `caller`, which come first."""
    frames = error.__traceback__
    while frames and frames.tb_next and Path(frames.tb_frame.f_code.co_filename) == Path(caller):
        frames = frames.tb_next
    text = "".join(traceback.format_exception(type(error), error, frames)).rstrip()
    return f'"error":{encode(text)}'


def _take_over_stdout() -> BinaryIO:
    """Keeps standard output for answers, and sends whatever else is printed to standard error."""
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    # Only now, so that what was printed and is still buffered goes there too.
    sys.stdout.flush()
    sys.stdout = sys.stderr
    return output


# Greenroom sets this for a program whose other imports may print and read files long before it serves.
_IS_SERVING = bool(os.environ.pop("GREENROOM_ROLE", None))
_OUTPUT = _take_over_stdout() if _IS_SERVING else None
_LOADED_FILES = LoadedFiles() if _IS_SERVING else None
