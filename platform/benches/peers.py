"""Runs Greenroom beside Mesa and MAgent2, and at scale. `docs/performance.md` has the method.

pip install mesa networkx magent2
python platform/benches/peers.py [flocking] [match] [study] [scale] [threads] [length]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
REPEATS = 5
SQUARE_METRES_A_PLAYER = 210


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def build() -> dict[str, str]:
    """The path of each program, by name."""
    command = "cargo build --release -p greenroom --bin greenroom --bench flocking --message-format=json"
    built = subprocess.run(command.split(), cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True)
    messages = [json.loads(line) for line in built.stdout.splitlines()]
    return {one["target"]["name"]: one["executable"] for one in messages if one.get("executable")}


def measure(program: str, *arguments: object) -> Cost:
    """Wall time and peak memory. A small parent reports that, since a child's peak starts at its parent's."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["/usr/bin/time", "-f", "%M", "-o", "peak", PROGRAMS[program], *map(str, arguments)]
        started = time.perf_counter()
        done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
        seconds = time.perf_counter() - started
        return Cost(seconds, int(Path(folder, "peak").read_text()) / 1000, done.stdout)


def use_cores(count: int) -> None:
    os.sched_setaffinity(0, CORES[:count])


def flock(birds: int, side: float, vision: int, threads: int, repeats: int) -> Cost:
    cost = measure("flocking", birds, round(side), vision, threads, repeats)
    return cost._replace(seconds=median(float(line.split()[0]) for line in cost.output.splitlines()))


def mesa_flock(birds: int, side: int, vision: int, seed: int) -> float:
    from mesa.examples.basic.boid_flockers.model import BoidFlockers  # type: ignore[import-not-found]

    started = time.perf_counter()
    model = BoidFlockers(birds, side, side, vision=vision, separation=1, seed=seed)
    for _ in range(100):
        # The model's own step also gathers statistics for display.
        model.agents.shuffle_do("step")
    return time.perf_counter() - started


def flocking() -> None:
    use_cores(1)
    for label, birds, side, vision in [("small", 200, 100, 5), ("large", 400, 150, 15)]:
        theirs = median(mesa_flock(birds, side, vision, seed) for seed in range(REPEATS))
        ours = flock(birds, side, vision, 1, 5 * REPEATS).seconds
        print(f"{label} flock: {ours * 1e3:.1f} ms, Mesa {theirs * 1e3:.0f} ms: {theirs / ours:.0f} times")


def battle_rate(seed: int) -> float:
    from magent2.environments import battle_v4  # type: ignore[import-not-found]

    env, steps = battle_v4.parallel_env(max_cycles=1000), 0
    draws = np.random.default_rng(seed).integers(21, size=(1000, len(env.possible_agents))).tolist()
    env.reset(seed=seed)
    started = time.perf_counter()
    for actions in draws:
        steps += len(env.agents)
        env.step(dict(zip(env.agents, actions)))
    return steps / (time.perf_counter() - started)


def match() -> None:
    use_cores(1)
    theirs = median(map(battle_rate, range(REPEATS)))
    for flags in [[], ["--no-replay"]]:
        costs = [measure("greenroom", "run", "-q", "--json", *flags) for _ in range(2 * REPEATS + 1)]
        seconds, run = median(cost.seconds for cost in costs), json.loads(costs[0].output)
        # A living body has one gait in each tick.
        gaits = tuple(f"actions.{gait}." for gait in ["stand", "walk", "run", "strafe", "air"])
        rate = sum(ticks for name, ticks in run["metrics"].items() if name.startswith(gaits)) / seconds
        print(
            f"{' '.join(['default match', *flags])}: {seconds:.2f} s, {costs[0].megabytes:.0f} MB, "
            f"{rate:,.0f} agent-steps a second, MAgent2 {theirs:,.0f}: {rate / theirs:.1f} times"
        )


def study() -> None:
    use_cores(2)
    cost = measure("greenroom", "study", "coverage", "--jobs=2", "--json")
    runs = json.loads(cost.output)["runs"]["ok"]
    print(f"coverage: {runs} matches in {cost.seconds:.0f} s, or {cost.seconds * 600 / runs:.0f} s for 600")


def armies(players: int, seconds: float) -> Cost:
    keys = {
        "world.map": "generated",
        "world.size": min(2047, round((2 * SQUARE_METRES_A_PLAYER * players) ** 0.5)),
        "world.duration": f"{seconds}s",
        "agents.red.count": players // 2,
        "agents.blue.count": players // 2,
        "agents.reporters.count": players // 25,
        "agents.mediator.count": players // 100,
    }
    return measure(
        "greenroom", "run", "-q", "--no-replay", *(f"--set={key}={value}" for key, value in keys.items())
    )


def scale() -> None:
    use_cores(1)
    for players in [100, 1000, 10_000]:
        setting_up, whole = armies(players, 0.1).seconds, armies(players, 60)
        print(
            f"{players} players: {(whole.seconds - setting_up) / 599 / players * 1e6:.1f} µs each a tick, "
            f"a minute in {whole.seconds:.1f} s with {setting_up:.1f} s to set up, {whole.megabytes:.0f} MB"
        )


def threads() -> None:
    use_cores(2)
    one, two = (flock(100_000, 100 * 500**0.5, 5, count, 1) for count in (1, 2))
    assert one.output.split()[1] == two.output.split()[1], "the digests differ"
    print(
        f"100,000 birds: {one.seconds:.1f} s on one thread, {two.seconds:.1f} s on two: "
        f"{one.seconds / two.seconds:.2f} times; {max(one.megabytes, two.megabytes):.0f} MB"
    )


def length() -> None:
    use_cores(1)
    durations = [f"--set=world.duration={minutes}m" for minutes in (20, 200)]
    pairs = [[measure("greenroom", "run", "-q", duration) for duration in durations] for _ in range(3)]
    print(
        f"ten times as long: {median(long.seconds / short.seconds for short, long in pairs):.1f} times "
        f"the time, {median(long.megabytes / short.megabytes for short, long in pairs):.2f} times the memory"
    )


PARTS: Sequence[Callable[[], None]] = [flocking, match, study, scale, threads, length]

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - {part.__name__ for part in PARTS}:
        sys.exit(f"there is no part called {unknown.pop()}\n{__doc__}")
    CORES, PROGRAMS = sorted(os.sched_getaffinity(0)), build()
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
