"""A ``greenroom`` process that stays, and answers one request at a time."""

import contextlib
import io
import json
import os
import subprocess
import weakref
from typing import cast

from greenroom._context import Json
from greenroom._program import GreenroomError, InputError, Program, environment, find_program

# What an answer starts with, since a role may print too.
_MARK = b"\x1egreenroom "
# How long the process has to close its records, in seconds.
_STOP_TIMEOUT = 30


class Worker:
    def __init__(self, program: Program, command: str) -> None:
        # In a session of its own, it outlives the Ctrl-C that stops a notebook's cell.
        self._process = subprocess.Popen(
            [find_program(program), command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment(),
            start_new_session=True,
        )
        self._input = cast(io.BufferedWriter, self._process.stdin)
        self._output = cast(io.BufferedReader, self._process.stdout)
        self._request_number = 0
        self._end = weakref.finalize(self, _end, self._process, os.getpid())

    def ask(self, request: Json) -> tuple[Json, bytearray]:
        """Sends a request, and returns its answer with the raw bytes that follow that."""
        if not self._end.alive:
            raise GreenroomError("the environment is closed: make another")
        self._request_number += 1
        with contextlib.suppress(BrokenPipeError):
            self._input.write(json.dumps([self._request_number, request]).encode() + b"\n")
            self._input.flush()
        # An interrupt may have left the answer to an earlier request unread.
        answer, data = self._read()
        while answer["number"] != self._request_number:
            answer, data = self._read()
        if "error" in answer:
            raise (InputError if answer["is_input"] else GreenroomError)(answer["error"])
        return answer, data

    def close(self) -> None:
        self._end()

    def _read(self) -> tuple[Json, bytearray]:
        for line in self._output:
            if (start := line.rfind(_MARK)) >= 0:
                answer = json.loads(line[start + len(_MARK) :])
                data = bytearray(answer["bytes"])
                if self._output.readinto(data) == len(data):
                    return answer, data
        self.close()
        raise GreenroomError(f"the program ended with {self._process.returncode}: see what it printed")


def _end(process: "subprocess.Popen[bytes]", owner_pid: int) -> None:
    if os.getpid() != owner_pid:
        return
    # A forked child may hold the pipe open too, so closing it is not enough: send the request to stop.
    with process, contextlib.suppress(subprocess.TimeoutExpired):
        try:
            process.communicate(b"[0, null]\n", timeout=_STOP_TIMEOUT)
        finally:
            process.kill()
