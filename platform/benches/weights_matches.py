"""The matches that the model behind `greenroom infer` is fitted and measured on, and so its prior."""

import json
import math
import random
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Weights = dict[str, float]

DEFAULTS: Weights = {
    "attack": 0.7,
    "defend": 0.6,
    "escort": 0.6,
    "chase": 0.9,
    "use": 0.9,
    "hunt": 0.7,
    "collect": 0.9,
    "cover": 0.9,
    "team": 0.3,
    "return": 1.0,
}
# The weights that matter most in Capture the Flag.
MAIN = ["attack", "defend", "escort", "chase"]
# The weights under `aggression`, `duty`, `loyalty` and `caution`.
FAMILIES = [
    ["attack", "chase", "hunt"],
    ["defend", "return", "use"],
    ["escort", "team"],
    ["collect", "cover"],
]
MAX_WEIGHT = 100

# How often each is drawn, relative to the others.
GAMES = {"ctf": 11, "domination": 2, "bomb": 3, "deathmatch": 2, "king-of-the-hill": 1}
MAPS = {"bastion": 8, "meadow": 1, "warren": 1, "terraces": 1, "frontier": 1, "generated": 4}
SKILLS = {"novice": 1, "average": 1, "adept": 2, "expert": 1}
# The share of players whose weights are drawn from the whole range, and not from 0 to 1.
EXTREME_SHARE = 0.4
# The share of sides whose players all have the same weights, as a society's group usually has.
ALIKE_SHARE = 0.15


def script(step: str) -> dict[str, Any]:
    return {"role": "script", "code": f"fn step(cx) {{ {step} }}"}


# Players who do not choose as a participant does. The model is not fitted on them.
STRANGERS = {
    "stands still": script(""),
    "runs in circles": script("cx.move_along([cos(cx.time), sin(cx.time)]);"),
    "creeps about": script(
        "if cx.arrived || this.goal == () { this.goal = cx.anywhere(); } cx.go_to(this.goal); cx.walk();"
    ),
    "runs about": script(
        "if cx.arrived || this.goal == () { this.goal = cx.anywhere(); } cx.go_to(this.goal);"
    ),
    "camps in midfield": script("cx.go_to([52, 17]);"),
}


@dataclass
class Match:
    """One run of the default society, with each player's weights and any other keys to set."""

    seed: int
    players: dict[str, Weights]
    keys: dict[str, Any]

    def flags(self) -> list[str]:
        keys = dict(self.keys)
        for side in ("red", "blue"):
            own = [weights for name, weights in self.players.items() if name.startswith(side)]
            keys[f"agents.{side}.count"] = len(own)
            keys |= {f"agents.{side}.weights.{key}": [weights[key] for weights in own] for key in DEFAULTS}
        return [f"--set={key}={json.dumps(value, separators=(',', ':'))}" for key, value in keys.items()]

    def play(self, program: str, folder: Path) -> dict[str, float]:
        """Writes the run's records to `folder`, and returns its metrics."""
        options = ["-q", "--no-replay", "--threads=1", f"--seed={self.seed}", f"--out={folder}"]
        return dict(call(program, "run", *options, *self.flags())["metrics"])

    def infer(self, program: str, *flags: str) -> Any:
        """Plays the match, and returns what `greenroom infer` says of it."""
        with tempfile.TemporaryDirectory() as folder:
            self.play(program, Path(folder))
            return call(program, "infer", folder, *flags)


def call(program: str, *arguments: str) -> Any:
    return json.loads(subprocess.run([program, *arguments, "--json"], check=True, capture_output=True).stdout)


def player_names(side: str, count: int) -> list[str]:
    return [f"{side}-{number}" for number in range(1, count + 1)]


def pick(rng: random.Random, frequencies: dict[str, int]) -> str:
    return rng.choices(list(frequencies), list(frequencies.values()))[0]


def log_uniform(rng: random.Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def ordinary_weights(rng: random.Random, varied: Sequence[str], least: float) -> Weights:
    """The defaults, with those that are `varied` drawn evenly from `least` to 1."""
    return DEFAULTS | {key: round(rng.uniform(least, 1), 3) for key in varied}


def extreme_weights(rng: random.Random) -> Weights:
    """Weights from the whole range that a society may set, in one of the four ways that people set them."""
    weights = rng.choice(
        [dict(DEFAULTS), dict.fromkeys(DEFAULTS, 0.5), ordinary_weights(rng, list(DEFAULTS), 0.1)]
    )
    way = pick(rng, {"dominant": 4, "scattered": 2, "by family": 2, "switched off": 1})
    if way == "dominant":
        # People mostly raise a weight that they expect to matter.
        for key in rng.sample(rng.choice([MAIN, list(DEFAULTS)]), rng.choice([1, 1, 2])):
            weights[key] *= log_uniform(rng, 2, rng.choice([20, 300]))
    elif way == "scattered":
        spread = rng.choice([3, 10, 100])
        weights = {key: log_uniform(rng, 1 / spread, spread) for key in DEFAULTS}
    elif way == "by family":
        for family in FAMILIES:
            factor = log_uniform(rng, 0.1, 10)
            weights |= {key: weights[key] * factor for key in family}
    else:
        weights |= dict.fromkeys(rng.sample(list(DEFAULTS), rng.randint(1, len(DEFAULTS) - 1)), 0.0)
    scale = min(1, MAX_WEIGHT / max(weights.values()))
    return {key: round(weight * scale, 4) for key, weight in weights.items()}


def any_match(seed: int) -> Match:
    """A match of any game, map, length and size."""
    rng = random.Random(seed)
    some = [key for key in DEFAULTS if rng.random() < 0.5]
    varied = rng.choices([list(DEFAULTS), MAIN, MAIN[:2], some], [8, 5, 2, 5])[0]
    least = rng.choice([0, 0.1])
    count = rng.choice([3, rng.randint(1, 6)])

    def draw() -> Weights:
        return extreme_weights(rng) if rng.random() < EXTREME_SHARE else ordinary_weights(rng, varied, least)

    players: dict[str, Weights] = {}
    for side in ("red", "blue"):
        shared = draw() if rng.random() < ALIKE_SHARE else None
        players |= {name: shared or draw() for name in player_names(side, count)}
    # Half are of the usual length, and the others from ten seconds to half an hour.
    seconds = rng.choice([1200, int(10 * 200 ** math.sqrt(rng.random()))])
    keys: dict[str, Any] = {
        "world.game": pick(rng, GAMES),
        "world.map": pick(rng, MAPS),
        "world.duration": f"{seconds}s",
        "agents.mediator.count": int(rng.random() < 0.8),
        "agents.reporters.count": 4 * (rng.random() < 0.15),
        "agents.red.skill": pick(rng, SKILLS),
    }
    if rng.random() < 0.1:
        keys["world.mutators.classes"] = {}
    return Match(seed, players, keys)


def default_match(seed: int, varied: Sequence[str]) -> Match:
    """The default society, but for the players' weights."""
    rng = random.Random(seed)
    names = player_names("red", 3) + player_names("blue", 3)
    return Match(seed, {name: ordinary_weights(rng, varied, 0.1) for name in names}, {})


def stranger_match(seed: int, keys: dict[str, Any]) -> Match:
    """The default society, joined by one player who is called `stranger` and has these keys."""
    match = default_match(seed, MAIN)
    match.keys = {f"agents.stranger.{key}": value for key, value in (keys | {"side": "red"}).items()}
    return match
