"""Fits the model behind `greenroom infer`, or measures it on seeds that it was not fitted on.

python platform/benches/weights.py measure target/release/greenroom
python platform/benches/weights.py fit target/release/greenroom platform/lab/assets/models/weights.json
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import spearmanr

DEFAULTS = dict(
    attack=0.7, defend=0.6, escort=0.6, chase=0.9, use=0.9, hunt=0.7, collect=0.9, cover=0.9, team=0.3
)
DEFAULTS["return"] = 1.0
MAIN = ["attack", "defend", "escort", "chase"]
GAMES = {"ctf": 11, "domination": 2, "bomb": 3, "deathmatch": 2, "king-of-the-hill": 2}
MAPS = {"bastion": 8, "meadow": 1, "warren": 1, "terraces": 1, "frontier": 1, "generated": 4}
# Fitting takes seeds from here up, and measuring those below.
FIRST_FITTING_SEED = 1_000_000
FITTING_MATCHES = 14_000

SCALE, DECAY = 20, 0.25

Numbers = NDArray[Any]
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


def train(inputs: Numbers, shares: Numbers, epochs: int = 60) -> list[tuple[Numbers, Numbers]]:
    """Two hidden layers, by Adam. They give each share's mean, and its 2.5% and 97.5% quantiles."""
    rng = np.random.default_rng(1)
    centre, spread = inputs.mean(axis=0), inputs.std(axis=0) + 0.05
    inputs, targets = (
        ((inputs - centre) / spread).astype(np.float32),
        np.tile(SCALE * shares, 3).astype(np.float32),
    )
    sizes, count = [inputs.shape[1], 64, 64, targets.shape[1]], shares.shape[1]
    layers = [rng.normal(0, fan**-0.5, (fan, out)).astype(np.float32) for fan, out in zip(sizes, sizes[1:])]
    biases = [np.zeros(64, np.float32), np.zeros(64, np.float32), targets.mean(axis=0)]
    moments = [[np.zeros_like(part), np.zeros_like(part)] for part in layers + biases]
    levels = np.repeat([0.025, 0.975], count)
    for epoch in range(epochs):
        rate = 2e-3 * min(1, epoch + 0.1) * (1 - epoch / epochs)
        for batch in np.array_split(rng.permutation(len(inputs)), len(inputs) // 256):
            values = [inputs[batch]]
            for layer, bias in zip(layers[:-1], biases):
                values.append(np.maximum(values[-1] @ layer + bias, 0))
            error = values[-1] @ layers[-1] + biases[-1] - targets[batch]
            slope = np.hstack([error[:, :count], (error[:, count:] > 0) - levels]).astype(np.float32) / len(
                batch
            )
            by_layer: list[Numbers] = []
            by_bias: list[Numbers] = []
            for layer, value in zip(layers[::-1], values[::-1]):
                by_layer.insert(0, value.T @ slope)
                by_bias.insert(0, slope.sum(axis=0))
                slope = (slope @ layer.T) * (value > 0)
            for part, gradient, (mean, square) in zip(layers + biases, by_layer + by_bias, moments):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient**2 - square)
                part -= rate * (mean / (np.sqrt(square) + 1e-8) + DECAY * (part.ndim - 1) * part)
    first = layers[0] / spread[:, None]
    return [
        (first, biases[0] - centre @ first),
        (layers[1], biases[1]),
        (layers[2] / SCALE, biases[2] / SCALE),
    ]


def infer(program: str, behaviour: Path, *flags: str) -> Any:
    return json.loads(
        subprocess.run(
            [program, "infer", "--json", behaviour, *flags], check=True, capture_output=True
        ).stdout
    )


def example(program: str, seed: int) -> Numbers:
    """A row for each player of a match: its weights, and then its summary."""
    weights, keys = any_match(seed)
    with tempfile.TemporaryDirectory() as folder:
        summaries = infer(program, play(program, seed, weights, keys, Path(folder)), "--summaries")
    return np.array([[*weights[name].values(), *row] for name, row in summaries.items()], np.float32)


def fit(program: str, model: Path) -> None:
    with ThreadPoolExecutor(2) as pool:
        seeds = range(FIRST_FITTING_SEED, FIRST_FITTING_SEED + FITTING_MATCHES)
        weights, inputs = np.hsplit(
            np.vstack(list(pool.map(lambda seed: example(program, seed), seeds))), [len(DEFAULTS)]
        )
    shares = weights / weights.sum(axis=1, keepdims=True)
    widths = np.ptp(np.quantile(shares, [0.025, 0.975], axis=0), axis=0)
    rows = [np.vstack(layer).T for layer in train(inputs, shares)]
    layers = [[[float(f"{number:.3g}") for number in row] for row in layer] for layer in rows]
    names = [[name, round(float(width), 4)] for name, width in zip(DEFAULTS, widths)]
    model.write_text(
        json.dumps({"weights": names, "layers": layers}, separators=(",", ":")).replace("],[", "],\n[") + "\n"
    )


def actions(folder: Path, agent: str) -> Numbers:
    metrics = json.loads((folder / "run.json").read_text())["metrics"]
    ticks = np.array([metrics[f"ticks.{task}.{agent}"] for task in [*DEFAULTS, "roam"] if task != "team"])
    return np.asarray(ticks / ticks.sum())


def measure(program: str, label: str, varied: Sequence[str], scratch: Path) -> None:
    """34 matches of six players, each played again on another seed: as it was, by clones and by defaults."""
    truths, guesses, seconds, gaps = [], [], [], []
    for seed in range(1, 35):
        weights = draw(random.Random(seed), 3, varied, 0.1)
        behaviour = play(program, seed, weights, {}, scratch / f"{label}{seed}")
        started = time.perf_counter()
        found = infer(program, behaviour)["agents"]
        seconds.append(time.perf_counter() - started)
        truths += [list(weights[name].values()) for name in weights]
        guesses += [
            [[found[name][key][part] for part in ("estimate", "low", "high")] for key in DEFAULTS]
            for name in weights
        ]
        clones = {name: {key: found[name][key]["estimate"] for key in DEFAULTS} for name in weights}
        for kind, cast in enumerate([weights, clones, dict.fromkeys(weights, DEFAULTS)]):
            again = play(program, seed + 100, cast, {}, scratch / f"{label}{seed}-{kind}").parent
            gaps.append(
                np.mean(
                    [
                        abs(actions(again, name) - actions(behaviour.parent, name)).sum() / 2
                        for name in weights
                    ]
                )
            )
    truth = np.array(truths)
    guess, low, high = np.moveaxis(np.array(guesses), 2, 0)
    truth /= truth.sum(axis=1, keepdims=True)
    is_covered = (low <= truth) & (truth <= high)
    truth, guess = (shares[:, :4] / shares[:, :4].sum(axis=1, keepdims=True) for shares in (truth, guess))
    print(f"{label}, {len(truth)} agents; the slowest inference took {max(seconds):.2f} s")
    for place, key in enumerate(MAIN):
        lower, upper = np.quantile(truth[:, place], [0.25, 0.75])
        is_right = guess[truth[:, place] >= upper, place][:, None] > guess[truth[:, place] <= lower, place]
        print(
            f"  {key}: rank correlation {spearmanr(guess[:, place], truth[:, place]).statistic:.2f}, "
            f"top quarter above bottom {is_right.mean():.1%}, covered {is_covered[:, place].mean():.1%}"
        )
    print(
        f"  all four together: {spearmanr(guess.ravel(), truth.ravel()).statistic:.2f}; "
        f"all ten covered {is_covered.mean():.1%}"
    )
    same, clone, default = np.reshape(gaps, (-1, 3)).mean(axis=0)
    print(f"  time spent otherwise: itself {same:.1%}, its clone {clone:.1%}, defaults {default:.1%}")


if __name__ == "__main__":
    if sys.argv[1] == "fit":
        fit(sys.argv[2], Path(sys.argv[3]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            measure(sys.argv[2], "four weights random", MAIN, Path(scratch))
            measure(sys.argv[2], "all ten random", list(DEFAULTS), Path(scratch))
