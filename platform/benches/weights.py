"""Fits the model behind `greenroom infer`, or measures it on seeds that it was not fitted on.

python platform/benches/weights.py measure target/release/greenroom
python platform/benches/weights.py fit target/release/greenroom platform/assets/models/weights.json
"""

import json
import random
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

DEFAULTS = dict(attack=0.7, defend=0.6, escort=0.6, chase=0.9, use=0.9, hunt=0.7, collect=0.9, cover=0.9, team=0.3)
DEFAULTS["return"] = 1.0
MAIN = ["attack", "defend", "escort", "chase"]
GAMES = {"ctf": 11, "domination": 2, "bomb": 3, "deathmatch": 2, "king-of-the-hill": 2}
MAPS = {"bastion": 8, "meadow": 1, "warren": 1, "terraces": 1, "frontier": 1, "generated": 4}
# Fitting takes seeds from here up, and measuring those below.
FIRST_FITTING_SEED = 1_000_000

Weights = dict[str, dict[str, float]]


def draw(rng: random.Random, count: int, varied: Sequence[str], least: float) -> Weights:
    names = [f"{side}-{number}" for side in ("red", "blue") for number in range(1, count + 1)]
    return {name: DEFAULTS | {key: round(rng.uniform(least, 1), 3) for key in varied} for name in names}


def play(program: str, seed: int, weights: Weights, keys: dict[str, Any], folder: Path) -> Path:
    for side in ("red", "blue"):
        own = [agent for name, agent in weights.items() if name.startswith(side)]
        keys = keys | {f"agents.{side}.count": len(own)}
        keys |= {f"agents.{side}.weights.{key}": [agent[key] for agent in own] for key in DEFAULTS}
    flags = [f"--set={key}={json.dumps(value)}" for key, value in keys.items()]
    command = [program, "run", "-q", "--json", "--no-replay", f"--seed={seed}", f"--out={folder}", *flags]
    subprocess.run(command, check=True, capture_output=True)
    return folder / "behaviour.csv"


def any_match(seed: int) -> tuple[Weights, dict[str, Any]]:
    """The matches that the model is fitted on, and so its prior."""
    rng = random.Random(seed)
    some = [key for key in DEFAULTS if rng.random() < 0.5]
    varied = rng.choices([list(DEFAULTS), MAIN, MAIN[:2], some], [8, 5, 2, 5])[0]
    weights = draw(rng, rng.choice([3, rng.randint(1, 6)]), varied, rng.choice([0, 0.1]))
    return weights, {
        "world.game": rng.choices(list(GAMES), list(GAMES.values()))[0],
        "world.map": rng.choices(list(MAPS), list(MAPS.values()))[0],
        "world.duration": f"{rng.choice([1200, int(10 * 200 ** rng.random() ** 0.5)])}s",
        "agents.mediator.count": int(rng.random() < 0.8),
        "agents.reporters.count": 4 * (rng.random() < 0.2),
        "agents.red.skill": rng.choice(["novice", "average", "adept", "adept", "expert"]),
    }
