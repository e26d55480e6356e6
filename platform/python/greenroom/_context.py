"""What a role knows and can do in one step."""

import copy
import math
import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

Json: TypeAlias = Any
"""Anything that JSON can hold."""

Vector: TypeAlias = Sequence[float]
"""``[x, y]`` or ``[x, y, z]``, in metres."""

# More stories or teams than one tick has room for. A restart comes in a later tick, so its numbers are new.
_NUMBERS_PER_TICK = 1000


def _vector(parts: Vector) -> list[float]:
    if len(parts) not in (2, 3):
        raise ValueError(f"{parts!r} is not a point or direction: give [x, y] or [x, y, z]")
    return [float(part) for part in parts]


class Context:
    """An agent's whole view of the run. What it is told to do happens when the step ends."""

    me: dict[str, Json]
    """The agent's own profile: its ``name``, ``group``, ``side``, ``offers`` and so on."""
    params: dict[str, Json]
    """The group's ``params`` table, over the defaults of the role's ``KEYS``."""
    world: dict[str, Json]
    """What never changes: ``objects``, ``watch``, ``points``, ``key_events``, ``verbs`` and so on."""
    random: random.Random
    """The agent's own seeded stream."""
    tick: int
    percept: dict[str, Json]
    """``time``, ``scores``, ``body`` (``None`` unless alive), ``sightings``, ``objects`` and so on."""
    arrived: bool
    """Whether the last step's `go_to` had nothing left to do."""
    agents: dict[str, dict[str, Json]]
    """Everybody's profile, by name."""
    editor: str | None
    mediator: str | None

    def __init__(self, start: Mapping[str, Json]) -> None:
        self.me = start["agent"]
        self.params = start["params"]
        self.world = start["world"]
        self.random = random.Random(start["seed"])
        self._commands: list[Json] = []
        self._number = 0
        self._neighbours: list[str] | None = None

    def _begin_step(self, cue: Mapping[str, Json]) -> list[Json]:
        """Takes in a cue, and gives the list to which this step's commands will be added."""
        self.tick = cue["tick"]
        self.percept = cue["percept"]
        self.arrived = cue["arrived"]
        if directory := cue.get("directory"):
            self.agents = {agent["name"]: agent for agent in directory["agents"]}
            self.editor = directory["editor"]
            self.mediator = directory["mediator"]
        self._neighbours = cue.get("neighbours", self._neighbours)
        self._commands = []
        return self._commands

    @property
    def name(self) -> str:
        """The agent's name."""
        return str(self.me["name"])

    @property
    def time(self) -> float:
        """Now, in seconds."""
        return float(self.percept["time"])

    @property
    def neighbours(self) -> list[str]:
        """Those whom a link or their nearness joins it to now. With no such limit, everybody else."""
        if self._neighbours is None:
            return [name for name in self.agents if name != self.name]
        return list(self._neighbours)

    def nearest_known(self) -> str | None:
        """The name of the nearest body in sight that is recognised."""
        return next((str(other["id"]) for other in self.percept["sightings"] if other["id"]), None)

    def offering(self, role: str) -> list[str]:
        """The names of all who offer a role, in order."""
        return [name for name, agent in self.agents.items() if role in agent["offers"]]

    def next_number(self) -> int:
        """A number for a story or a team, which this agent has not used even before a restart."""
        self._number = max(self._number + 1, self.tick * _NUMBERS_PER_TICK)
        return self._number

    def move_along(self, direction: Vector) -> None:
        """Moves in a direction. A length of 1 or more is top speed."""
        self._commands.append({"move_along": _vector(direction)})

    def go_to(self, goal: Vector, within: float = 1.0) -> None:
        """Takes one step along the route to a place. Call it in every step until `arrived`."""
        self._commands.append({"go_to": {"to": _vector(goal), "within": within}})

    def walk(self) -> None:
        """Makes this step's move a walk: at half speed, without a sound, and stopping at a ledge."""
        self._commands.append("walk")

    def jump(self) -> None:
        """Jumps, unless the body is in the air."""
        self._commands.append("jump")

    def ask_world(self) -> None:
        """Asks for the annotations of where it is, which come in its next percepts."""
        self._commands.append("ask_world")

    def wield(self, weapon: str) -> None:
        """Takes a weapon in hand, if the body has it."""
        self._commands.append({"wield": weapon})

    def say(self, text: str) -> None:
        """Says a line to everybody within earshot."""
        self._commands.append({"say": text})

    def say_to_side(self, text: str) -> None:
        """Says a line to its side, anywhere. Whoever is within earshot overhears it."""
        self._commands.append({"say_to_side": text})

    def look_along(self, direction: Vector) -> None:
        """Turns towards a direction, whichever way the body moves."""
        self._commands.append({"look_along": _vector(direction)})

    def look_at(self, point: Vector) -> None:
        """Turns towards a point."""
        self._commands.append({"look_at": _vector(point)})

    def fire_at(self, point: Vector) -> None:
        """Turns towards a point, and shoots at it once facing it and reloaded."""
        self._commands.append({"fire_at": _vector(point)})

    def use_verb(self, verb: str, target: str) -> None:
        """Uses one of the game's verbs on an agent or an object."""
        self._commands.append({"use_verb": {"verb": verb, "target": target}})

    def send(self, to: str | Iterable[str] | None, kind: str, body: Json) -> None:
        """Sends a message to one agent or several. Sent to ``None``, it is only for the record."""
        if to is None:
            receivers = []
        elif isinstance(to, str):
            receivers = [to]
        else:
            receivers = list(to)
        self._commands.append({"send": {"to": receivers, "kind": kind, "body": copy.deepcopy(body)}})

    def record(self, kind: str, body: Json) -> None:
        """Appends a row to ``KIND.jsonl`` in the run's folder."""
        self.send(None, kind, body)

    def report(self, claim: Mapping[str, Json]) -> None:
        """Files a report with a ``kind``, a ``subject`` and perhaps a ``player``. It goes to the editor."""
        self._commands.append({"report": copy.deepcopy(dict(claim))})

    def publish(self, story: Mapping[str, Json]) -> None:
        """Publishes a claim with an ``id``, or rewords the one that has it. It goes to the presenters."""
        self._commands.append({"publish": copy.deepcopy(dict(story))})

    def count(self, metric: str, amount: float) -> None:
        """Adds to one of the run's metrics."""
        self._commands.append({"count": {"metric": metric, "amount": float(amount)}})

    def sleep(self) -> None:
        """Takes no more steps until a message comes."""
        self._commands.append({"sleep": None})

    def sleep_until(self, seconds: float) -> None:
        """Takes no more steps until that time, or until a message comes."""
        self._commands.append({"sleep": _checked_time(seconds)})

    def sleep_until_change(self, latest: float | None = None) -> None:
        """Takes no more steps until the percept changes, a message comes, or the time is ``latest``."""
        self._commands.append({"sleep_until_change": None if latest is None else _checked_time(latest)})

    def spawn_agent(self, group: str) -> None:
        """Adds an agent to a group that has room under its ``spawn_limit``."""
        self._commands.append({"spawn_agent": group})

    def retire(self, agent: str) -> None:
        """Makes an agent leave for good: this one, or one of a group with a ``spawn_limit``."""
        self._commands.append({"retire": agent})

    def ignore(self, kind: str, sender: str) -> None:
        """Says that a message was of no use, so that it counts as undeliverable."""
        self._commands.append({"ignore": {"kind": kind, "from": sender}})


def _checked_time(seconds: float) -> float:
    if not 0 <= seconds < math.inf:
        raise ValueError(f"{seconds} is not a time: give seconds, 0 or more")
    return seconds
