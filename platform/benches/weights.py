"""Fits the model behind `greenroom infer`, or measures it on seeds that it was not fitted on.

python platform/benches/weights.py measure target/release/greenroom
python platform/benches/weights.py fit target/release/greenroom platform/lab/assets/models/weights.json

A fit takes about 25 minutes on two cores, and the program must be built again after it.
"""

import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import weights_network as network
from scipy.stats import spearmanr
from weights_matches import (
    DEFAULTS,
    GAMES,
    MAIN,
    STRANGERS,
    Match,
    any_match,
    call,
    default_match,
    stranger_match,
)
from weights_network import Numbers

# Fitting takes seeds from here up, and measuring those below.
FIRST_FITTING_SEED = 1_000_000
FITTING_MATCHES = 10_000
# The matches whose choices are stored with the model, so that a test can tell when participants have changed.
REFERENCE_MATCHES = 30
REFERENCE_KEYS = {"world.duration": "10m", "agents.reporters.count": 0}
# The numbers of matches that are measured.
ORDINARY_MATCHES = 34
PRIOR_MATCHES = 600
CASE_MATCHES = 10

TASKS = [task for task in [*DEFAULTS, "roam"] if task != "team"]

Result = TypeVar("Result")


def for_each_seed(seeds: Iterable[int], work: Callable[[int], Result]) -> list[Result]:
    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(work, seeds))


def shares_of(weights: Numbers) -> Numbers:
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


def time_by_task(metrics: dict[str, float], players: Iterable[str]) -> Numbers:
    """The share of each player's time that went to each of `TASKS`."""
    return shares_of(np.array([[metrics[f"ticks.{task}.{player}"] for task in TASKS] for player in players]))


def examples(program: str, seed: int) -> Numbers:
    """A row for each player of a match: its weights, and then its summary."""
    match = any_match(seed)
    summaries = match.infer(program, "--summaries")
    return np.array([[*match.players[name].values(), *row] for name, row in summaries.items()], np.float32)


def reference(program: str, game: str) -> dict[str, Any]:
    """The share of all players' time that goes to each task: its mean and deviation over matches."""

    def play(seed: int) -> Numbers:
        match = default_match(seed, [])
        match.keys = keys
        with tempfile.TemporaryDirectory() as folder:
            metrics = match.play(program, Path(folder))
        return shares_of(np.array([metrics[f"ticks.{task}"] for task in TASKS]))

    keys = REFERENCE_KEYS | {"world.game": game}
    shares = np.array(for_each_seed(range(FIRST_FITTING_SEED, FIRST_FITTING_SEED + REFERENCE_MATCHES), play))
    tasks = {
        task: {"mean": round(column.mean(), 4), "deviation": round(column.std(ddof=1), 4)}
        for task, column in zip(TASKS, shares.T)
    }
    return {"keys": keys, "tasks": tasks}


def fit(program: str, file: Path) -> None:
    seeds = range(FIRST_FITTING_SEED, FIRST_FITTING_SEED + FITTING_MATCHES)
    write_model(program, np.vstack(for_each_seed(seeds, lambda seed: examples(program, seed))), file)


def write_model(program: str, rows: Numbers, file: Path) -> None:
    weights, summaries = np.hsplit(rows, [len(DEFAULTS)])
    layers = network.train(summaries, shares_of(weights))
    model = {
        "weights": list(DEFAULTS),
        "share_offset": network.SHARE_OFFSET,
        "layers": [[[float(f"{number:.3g}") for number in row] for row in layer] for layer in layers],
        "prototypes": network.prototypes(summaries),
        "reference": [reference(program, game) for game in GAMES],
    }
    file.write_text(json.dumps(model, separators=(",", ":")).replace("],[", "],\n[") + "\n")


def findings(match: Match, answer: dict[str, Any]) -> Numbers:
    """For each player and weight: the true share, the estimate, the interval's ends, and `told`."""
    rows = []
    for name, weights in match.players.items():
        found = answer["agents"][name]
        parts = [[found[key][part] for key in weights] for part in ("estimate", "low", "high", "told")]
        rows.append([shares_of(np.array(list(weights.values()))), *parts])
    return np.array(rows, float)


def measure_ordinary(program: str, label: str, varied: Sequence[str]) -> None:
    """Default matches, each played again on another seed: as it was, by clones, and with default weights."""

    def study(seed: int) -> tuple[Numbers, list[float], float]:
        match = default_match(seed, varied)
        with tempfile.TemporaryDirectory() as folder:
            original = time_by_task(match.play(program, Path(folder, "original")), match.players)
            started = time.perf_counter()
            answer = call(program, "infer", f"{folder}/original")
            seconds = time.perf_counter() - started
            clones = {
                name: {key: found[key]["estimate"] for key in DEFAULTS}
                for name, found in sorted(answer["agents"].items())
            }
            gaps = []
            for number, players in enumerate([match.players, clones, dict.fromkeys(match.players, DEFAULTS)]):
                metrics = Match(seed + 100, players, {}).play(program, Path(folder, str(number)))
                gaps.append(abs(time_by_task(metrics, match.players) - original).sum(axis=1).mean() / 2)
        return findings(match, answer), gaps, seconds

    found, gaps, seconds = zip(*for_each_seed(range(1, ORDINARY_MATCHES + 1), study))
    truth, guess, low, high, told = np.moveaxis(np.vstack(found), 1, 0)
    is_covered = (low <= truth) & (truth <= high)
    truth = shares_of(truth[:, : len(MAIN)])
    guess = shares_of(guess[:, : len(MAIN)])
    print(f"{label}, {len(truth)} agents; the slowest inference took {max(seconds):.2f} s")
    for index, key in enumerate(MAIN):
        lower, upper = np.quantile(truth[:, index], [0.25, 0.75])
        is_right = guess[truth[:, index] >= upper, index][:, None] > guess[truth[:, index] <= lower, index]
        print(
            f"  {key}: rank correlation {spearmanr(guess[:, index], truth[:, index]).statistic:.2f}, "
            f"top quarter above bottom {is_right.mean():.1%}, covered {is_covered[:, index].mean():.1%}, "
            f"told {told[:, index].mean():.0%}, "
            f"median interval {np.median(low[:, index]):.3f} to {np.median(high[:, index]):.3f}"
        )
    same, clone, default = np.mean(gaps, axis=0)
    print(f"  time spent otherwise: itself {same:.1%}, its clone {clone:.1%}, defaults {default:.1%}")


def measure_coverage(program: str) -> None:
    """Matches that are drawn as those of the fit are, from the whole range of weights."""

    def study(seed: int) -> tuple[Numbers, int]:
        match = any_match(seed)
        answer = match.infer(program)
        return findings(match, answer), len(answer["unfamiliar"])

    found, unfamiliar = zip(*for_each_seed(range(1001, 1001 + PRIOR_MATCHES), study))
    truth, _, low, high, told = np.moveaxis(np.vstack(found), 1, 0)
    is_covered = (low <= truth) & (truth <= high)
    print(f"any weights, {len(truth)} agents, of whom {sum(unfamiliar)} are called unfamiliar")
    for label, is_counted in [
        ("all shares", truth >= 0),
        ("over 0.25", truth > 0.25),
        ("under 0.01", truth < 0.01),
    ]:
        is_told = is_counted & (told > 0)
        print(
            f"  {label}: covered {is_covered[is_counted].mean():.1%} of {is_counted.sum()}, "
            f"and {is_covered[is_told].mean():.1%} of the {is_told.sum()} that are told"
        )


def measure_dominant(program: str) -> None:
    """All of red has `attack` at 5 and the other weights at 0.3."""

    def study(seed: int) -> Numbers:
        match = default_match(seed, [])
        red = [name for name in match.players if name.startswith("red")]
        match.players |= dict.fromkeys(red, dict.fromkeys(DEFAULTS, 0.3) | {"attack": 5})
        return findings(match, match.infer(program))[: len(red), :, 0]

    truth, guess, low, high, _ = np.vstack(for_each_seed(range(1, CASE_MATCHES + 1), study)).T
    is_covered = (low <= truth) & (truth <= high)
    print(
        f"attack at a share of {truth[0]:.2f}: covered {is_covered.sum()} of {len(truth)}, "
        f"median estimate {np.median(guess):.2f} and interval {np.median(low):.2f} to {np.median(high):.2f}"
    )


def measure_stranger(program: str, label: str) -> None:
    def is_unfamiliar(seed: int) -> bool:
        return "stranger" in stranger_match(seed, STRANGERS[label]).infer(program)["unfamiliar"]

    count = sum(for_each_seed(range(1, CASE_MATCHES + 1), is_unfamiliar))
    print(f"a player who {label}: unfamiliar in {count} of {CASE_MATCHES}")


def measure(program: str) -> None:
    measure_ordinary(program, "four weights random", MAIN)
    measure_ordinary(program, "all ten random", list(DEFAULTS))
    measure_coverage(program)
    measure_dominant(program)
    for label in STRANGERS:
        measure_stranger(program, label)


if __name__ == "__main__":
    if sys.argv[1] == "fit":
        fit(sys.argv[2], Path(sys.argv[3]))
    else:
        measure(sys.argv[2])
