"""Any society as a PettingZoo environment. It needs the package's ``pettingzoo`` extra."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

try:
    import numpy as np
    from gymnasium import spaces
    from gymnasium.utils import EzPickle, seeding
    from numpy.typing import ArrayLike, NDArray
    from pettingzoo import ParallelEnv  # type: ignore[import-untyped]
except ModuleNotFoundError as error:
    remedy = 'install it with `pip install "./platform/python[pettingzoo]"` in Greenroom\'s folder'
    raise ModuleNotFoundError(f"greenroom.env needs {error.name}: {remedy}", name=error.name) from error

from greenroom._context import Json
from greenroom._program import GreenroomError, InputError, Program, to_toml
from greenroom._worker import Worker

__all__ = ["SocietyEnv", "parallel_env"]

Observations = dict[str, NDArray[np.float32]]
Infos = dict[str, dict[str, Json]]

_PROTOCOL = 3
# How many choices the program takes in each action. A shorter action is padded with 0.
_ACTION_LENGTH = 5
_TICKS_PER_SECOND = 10
# Seeds that are drawn stay below this, so that every reader of JSON gets them exactly.
_DRAWN_SEEDS = 2**53


class SocietyEnv(ParallelEnv[str, NDArray[np.float32], ArrayLike], EzPickle):  # type: ignore[misc]
    """A society in which you control some groups, and the rest stay as they are.

    Args:
        society: A file, or a built-in name. The default is ``newsroom``.
        groups: The groups to control. Those on the green side are reporters, and the others players.
        set: Dotted keys and their values, such as ``{"world.duration": "2m"}``.
        repeat: How many ticks, of a tenth of a second, each step lasts.
        nearest: How many bodies or items of each sort an observation has room for.
        claims: Whether reporters choose what to report, and not only where to go and look.
        teams: Whether players are invited to their mediator's teams, and accept or decline.
        render_mode: ``"rgb_array"``, for `render`.
        trust: Lets the society start commands, and read files anywhere.
        program: As for `greenroom.run`.

    Attributes:
        features: For each agent, the name of each number of its observations.
        claims: The kind and subject that each of a reporter's last choices reports, after 0 for none.
        state_features: The name of each number of `state`.
        state_space: The space that `state` is in.

    A pickle or a copy is a new environment with the same arguments. It does not inherit `np_random`, so
    that copies play different episodes.
    """

    metadata = {"name": "greenroom_v0", "render_modes": ["rgb_array"], "render_fps": _TICKS_PER_SECOND}

    def __init__(
        self,
        society: str | os.PathLike[str] | None = None,
        *,
        groups: str | Sequence[str],
        set: Mapping[str, Json] | None = None,
        repeat: int = 1,
        nearest: int = 3,
        claims: bool = False,
        teams: bool = False,
        render_mode: str | None = None,
        trust: bool = False,
        program: Program = None,
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f'there is no render_mode {render_mode!r}: give "rgb_array", or none')
        set = dict(set or {})  # Copies are made from this, whatever becomes of the caller's.
        if "seed" in set:
            raise InputError("an environment takes no `seed` in `set`: pass it to reset(seed=...)")
        keys: dict[str, Json] = {
            "groups": [groups] if isinstance(groups, str) else [str(group) for group in groups or ()],
            "repeat": _whole_number("repeat", repeat, bits=32),
            "nearest": _whole_number("nearest", nearest, bits=32),
            "claims": bool(claims),
            "teams": bool(teams),
            "trust": bool(trust),
        }
        if society is not None and Path(society).is_file() and Path(society).suffix:
            society = Path(society).absolute()  # A copy may be made in another folder.
        EzPickle.__init__(self, society, set=set, render_mode=render_mode, program=program, **keys)
        settings = [(key, to_toml(value)) for key, value in set.items()]
        self._worker = Worker(program, "environment-worker")
        request = {"protocol": _PROTOCOL, "society": society and os.fspath(society), "set": settings, **keys}
        description, _ = self._worker.ask(request)
        agents = {agent["name"]: agent for agent in description["agents"]}

        self.render_mode = render_mode
        self.metadata = {**self.metadata, "render_fps": _TICKS_PER_SECOND / repeat}
        self.possible_agents = list(agents)
        self.agents: list[str] = []
        self.features: dict[str, list[str]] = {name: agent["features"] for name, agent in agents.items()}
        self.claims: list[tuple[str, str]] = []
        for agent in agents.values():
            if agent["claims"]:
                self.claims = [(kind, subject) for kind, subject in agent["claims"]]
                break
        self.observation_spaces = {
            name: spaces.Box(-1, 1, (len(names),), np.float32) for name, names in self.features.items()
        }
        self._choices: dict[str, list[int]] = {name: agent["choices"] for name, agent in agents.items()}
        self.action_spaces = {name: spaces.MultiDiscrete(sizes) for name, sizes in self._choices.items()}
        # All agents' observations come in one row of numbers.
        self._slices: dict[str, slice] = {}
        start = 0
        for name, features in self.features.items():
            self._slices[name] = slice(start, start + len(features))
            start += len(features)
        self.state_features: list[str] = description["state"]
        self.state_space = spaces.Box(-1, 1, (len(self.state_features),), np.float32)
        self._np_random: np.random.Generator | None = None
        self._np_random_seed = -1

    @property
    def np_random(self) -> np.random.Generator:
        """The generator of the episodes' seeds. Unless `reset` seeds it, the system's entropy does."""
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random()
        return self._np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._np_random = generator
        self._np_random_seed = -1

    @property
    def np_random_seed(self) -> int:
        """The seed of `np_random`, or -1 if that was set directly."""
        if self._np_random is None:
            self._np_random, self._np_random_seed = seeding.np_random()
        return self._np_random_seed

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, Infos]:
        """Starts a run.

        With a seed, it plays that seed and seeds `np_random` with it. Without one, it draws the run's
        seed from `np_random`.

        ``options={"out": FOLDER}`` keeps its records and its replay, in a new or empty folder.
        """
        self.agents = []
        if seed is None:
            seed = int(self.np_random.integers(_DRAWN_SEEDS))
        else:
            seed = _whole_number("seed", seed, bits=64)
            self._np_random, self._np_random_seed = seeding.np_random(seed)
        out = (options or {}).get("out")
        request = {"seed": seed, "out": out and str(Path(out).absolute())}
        _, numbers = self._worker.ask({"reset": request})
        self.agents = list(self.possible_agents)
        return self._observations(numbers), {agent: {} for agent in self.agents}

    def step(
        self, actions: dict[str, ArrayLike]
    ) -> tuple[Observations, dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        """Plays one step. An agent that is given no action stands still."""
        if not isinstance(actions, Mapping):
            raise InputError("give the actions as a dict, by the agents' names")
        if unknown_agents := actions.keys() - self._choices.keys():
            raise InputError(
                f"{min(map(repr, unknown_agents))} is not one of {', '.join(self.possible_agents)}"
            )
        agents = self.possible_agents
        answer, numbers = self._worker.ask(
            {"step": [self._checked_action(name, actions.get(name)) for name in agents]}
        )
        summary = answer.get("summary", {})
        is_decided = answer.get("is_decided", False)
        if summary:
            self.agents = []
            if failures := summary.pop("failures"):
                causes = (
                    f"{failure['agent'] or 'the world'} failed: {failure['cause']}" for failure in failures
                )
                raise GreenroomError("\n".join([*causes, f"the episode's seed was {summary['seed']}"]))
        return (
            self._observations(numbers),
            dict(zip(agents, answer["rewards"])),
            dict.fromkeys(agents, is_decided),
            dict.fromkeys(agents, bool(summary) and not is_decided),
            {agent: dict(summary) for agent in agents},
        )

    def state(self) -> NDArray[np.float32]:
        """The whole world as one row of numbers, for a central critic. `state_features` names them."""
        _, numbers = self._worker.ask("state")
        return np.frombuffer(numbers, "<f4")

    def percept(self, agent: str) -> dict[str, Json]:
        """All that an agent senses now, for features or rewards of your own."""
        if agent not in self._choices:
            raise InputError(f"{agent!r} is not one of {', '.join(self.possible_agents)}")
        answer, _ = self._worker.ask({"percept": self.possible_agents.index(agent)})
        return dict(answer["percept"])

    def render(self) -> NDArray[np.uint8] | None:
        """The whole world from above, as rows of RGB pixels. Without a `render_mode`, nothing."""
        if self.render_mode is None:
            return None
        answer, pixels = self._worker.ask("render")
        return np.frombuffer(pixels, np.uint8).reshape(answer["shape"])

    def close(self) -> None:
        self.agents = []
        self._worker.close()

    def _observations(self, numbers: bytearray) -> Observations:
        row = np.frombuffer(numbers, "<f4")
        return {agent: row[part] for agent, part in self._slices.items()}

    def _checked_action(self, agent: str, action: ArrayLike | None) -> list[int]:
        sizes = self._choices[agent]
        given = [0] * len(sizes) if action is None else np.asarray(action).ravel().tolist()
        if len(given) != len(sizes) or not all(part in range(size) for part, size in zip(given, sizes)):
            raise InputError(
                f"the action of {agent} is {action!r}: give whole numbers from 0 and below {sizes}"
            )
        return [*map(int, given)] + [0] * (_ACTION_LENGTH - len(given))


def _whole_number(name: str, value: int, bits: int) -> int:
    if not isinstance(value, int | np.integer) or not 0 <= value < 2**bits:
        raise InputError(f"`{name}` is {value!r}: give a whole number that is not negative or huge")
    return int(value)


parallel_env = SocietyEnv
