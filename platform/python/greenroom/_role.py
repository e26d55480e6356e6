"""The Python end of a ``process`` role."""

import json
import random
import sys
from collections.abc import Mapping
from typing import ClassVar

from greenroom import _stdio
from greenroom._context import Context, Json
from greenroom._params import Params, with_defaults

PROTOCOL = 1


class Role:
    """An agent's behaviour. Override what you need, and end the file with ``YourRole().serve()``.

    A message of the kind ``flag-seen`` goes to a method ``on_flag_seen(self, cx, body, sender)`` if there is
    one, and otherwise to `on`. An exception shows its traceback, and the agent is restarted.
    """

    KEYS: ClassVar[Mapping[str, Json] | None] = None
    """The ``params`` that the role takes, with their defaults. Any other, or a value of another type, is then
    an error.

    Without it, a key is an error if no agent of its group reads it in a whole run.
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
        answers = _stdio.Answers()
        cx: Context | None = None
        params = Params()
        checks_params = False
        declared = self.KEYS if isinstance(self.KEYS, Mapping) else None
        for line in sys.stdin.buffer:
            cue = json.loads(line)
            if "start" in cue:
                answers.watch_files(bool(cue["start"].get("list_modules")))
                checks_params = cue["start"].get("check_params", False)
            try:
                if cx is None:
                    params = Params(with_defaults(cue["start"]["params"], declared or {}))
                    cx = _new_context({**cue["start"], "params": params})
                # Encoded here, so that a command which JSON cannot hold is the role's error.
                result = f'"commands":{_to_json(self._play(cx, cue))}'
            except Exception as error:
                result = _stdio.error_entry(error, __file__)
            if checks_params and declared is not None and "start" in cue:
                result += f',"keys":{_stdio.encode(list(declared))}'
            if checks_params and declared is None and cue.get("last"):
                result += f',"unread":{_stdio.encode(sorted(params.unread))}'
            answers.send(f'"tick":{cue["tick"]},{result}')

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


def _to_json(commands: Json) -> str:
    try:
        return _stdio.encode(commands)
    except ValueError:
        # JSON has no NaN. The platform takes null for one, and rejects and counts it.
        return _stdio.encode(
            json.loads(json.dumps(commands, default=_stdio.as_plain), parse_constant=lambda _: None)
        )
