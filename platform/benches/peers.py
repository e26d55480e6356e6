"""Runs Greenroom beside Mesa, MAgent2 and its own first release, and at scale.

`docs/performance.md` has the method.

pip install mesa networkx magent2
python platform/benches/peers.py [flocking] [match] [study] [growth] [armies] [city] [threads] [length]

`city` needs the path of an OpenStreetMap extract in CITY_MAP, and is left out without it.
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
import workloads

ROOT = Path(__file__).resolve().parents[2]
FIRST_RELEASE = "6b3eec7"
REPEATS = 5
STUDY_SEEDS = 30
CITY_MINUTES = 10
SQUARE_METRES_A_PLAYER = 210


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def build(folder: Path, targets: str) -> dict[str, str]:
    """The path of each program, by name."""
    command = f"cargo build --release -p greenroom {targets} --message-format=json"
    built = subprocess.run(command.split(), cwd=folder, check=True, stdout=subprocess.PIPE, text=True)
    messages = [json.loads(line) for line in built.stdout.splitlines()]
    return {one["target"]["name"]: one["executable"] for one in messages if one.get("executable")}


def build_first_release() -> str:
    """It is built with its own profile, which optimises every crate and across crates."""
    folder = ROOT / "target" / "baseline"
    if not folder.exists():
        archive = subprocess.run(["git", "archive", FIRST_RELEASE], cwd=ROOT, check=True, capture_output=True)
        folder.mkdir(parents=True)
        subprocess.run(["tar", "-x"], cwd=folder, check=True, input=archive.stdout)
    return build(folder, "--bin greenroom")["greenroom"]


def measure(program: str, *arguments: object) -> Cost:
    """Wall time and peak memory. A small parent reports that, since a child's peak starts at its parent's."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["/usr/bin/time", "-f", "%M", "-o", "peak", PROGRAMS[program], *map(str, arguments)]
        started = time.perf_counter()
        done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
        seconds = time.perf_counter() - started
        return Cost(seconds, int(Path(folder, "peak").read_text()) / 1000, done.stdout)


def in_turn(commands: Sequence[Sequence[object]], rounds: int) -> list[Cost]:
    """The cost of each command in its median round. They take turns, so a slow spell slows them alike."""
    costs = [[measure(str(program), *arguments) for program, *arguments in commands] for _ in range(rounds)]
    return [sorted(own)[rounds // 2] for own in zip(*costs)]


def use_cores(count: int) -> None:
    os.sched_setaffinity(0, CORES[:count])


def flock(birds: int, side: float, vision: int, threads: int, repeats: int) -> Cost:
    cost = measure("flocking", birds, round(side), vision, threads, repeats)
    return cost._replace(seconds=median(float(line.split()[0]) for line in cost.output.splitlines()))


def mesa_flock(birds: int, side: int, vision: int, seed: int) -> float:
    from mesa.examples.basic.boid_flockers.model import BoidFlockers  # type: ignore

    started = time.perf_counter()
    model = BoidFlockers(birds, side, side, vision=vision, separation=1, seed=seed)
    for _ in range(100):
        # The model's own step also gathers statistics for display.
        model.agents.shuffle_do("step")
    return time.perf_counter() - started


def flocking() -> None:
    """The two sizes of JuliaDynamics' ABMFrameworksComparison, for 100 steps, with the setting up."""
    use_cores(1)
    for label, birds, side, vision in [("small", 200, 100, 5), ("large", 400, 150, 15)]:
        theirs = median(mesa_flock(birds, side, vision, seed) for seed in range(REPEATS))
        ours = flock(birds, side, vision, 1, 5 * REPEATS).seconds
        print(f"{label} flock: {ours * 1e3:.1f} ms, Mesa {theirs * 1e3:.0f} ms: {theirs / ours:.0f} times")


def battle_rate(seed: int) -> float:
    """Steps of living agents a second. The random actions are drawn beforehand, so they are not timed."""
    from magent2.environments import battle_v4  # type: ignore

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
    arguments = ["run", "-q", "--json"]
    commands = [["greenroom", *arguments], ["greenroom", *arguments, "--no-replay"], ["first", *arguments]]
    whole, unrecorded, first = in_turn(commands, 2 * REPEATS + 1)
    # A living body has one gait in each tick.
    gaits = tuple(f"actions.{gait}." for gait in ["stand", "walk", "run", "strafe", "air"])
    steps = sum(
        ticks for name, ticks in json.loads(whole.output)["metrics"].items() if name.startswith(gaits)
    )
    for label, cost in [("default match", whole), ("with --no-replay", unrecorded)]:
        rate = steps / cost.seconds
        print(
            f"{label}: {cost.seconds:.2f} s, {cost.megabytes:.0f} MB, "
            f"{rate:,.0f} agent-steps a second, MAgent2 {theirs:,.0f}: {rate / theirs:.1f} times"
        )
    print(f"the replay: {1 - unrecorded.seconds / whole.seconds:.0%} of the match")
    print(f"the first release: {first.seconds:.2f} s, so {first.seconds / whole.seconds:.2f} times as fast")


def study() -> None:
    use_cores(2)
    arguments = ["study", "coverage", "--jobs=2", f"--seeds={STUDY_SEEDS}", "--json"]
    costs = in_turn([["greenroom", *arguments], ["first", *arguments]], 1)
    now, first = (cost.seconds / json.loads(cost.output)["runs"]["ok"] for cost in costs)
    print(f"coverage: {now:.3f} s a run, the first release {first:.3f} s: {first / now:.2f} times as fast")


def growth() -> None:
    use_cores(1)
    sizes: list[tuple[workloads.Workload, int]] = [
        (workloads.players, 60),
        (workloads.reporters, 40),
        (workloads.confirmation, 40),
        (workloads.objects, 100),
        (workloads.chain, 300),
        (workloads.places, 50),
    ]
    with tempfile.TemporaryDirectory() as folder:
        for workload, size in sizes:
            commands = [["greenroom", *workload(count, Path(folder))] for count in (size, 10 * size)]
            small, large = in_turn(commands, 3)
            print(
                f"{workload.__name__}, {size} to {10 * size}: {small.seconds:.3f} s to "
                f"{large.seconds:.3f} s, {large.seconds / small.seconds:.1f} times"
            )


def battle(players: int, seconds: float) -> Cost:
    """A free-for-all, in which players appear all over the map and so meet at once, however large it is."""
    keys: dict[str, object] = {
        "world.game": "deathmatch",
        "world.rules.free_for_all": "true",
        "world.map": "generated",
        "world.size": min(2047, round((2 * SQUARE_METRES_A_PLAYER * players) ** 0.5)),
        "world.duration": f"{seconds}s",
        "agents.red.count": players // 2,
        "agents.blue.count": players // 2,
        "agents.reporters.count": players // 25,
        "agents.mediator.count": players // 100,
    }
    return measure("greenroom", *workloads.run("newsroom", keys), "--no-replay")


def armies() -> None:
    """The dead, who cost little, count as players. Only the smallest army keeps a `behaviour.csv`."""
    use_cores(1)
    for players in [100, 1000, 10_000]:
        setting_up, whole = battle(players, 0.1).seconds, battle(players, 60)
        metrics = json.loads(whole.output)["metrics"]
        assert metrics["stories"] > 0, "the armies made no news"
        print(
            f"{players} players: {(whole.seconds - setting_up) / 599 / players * 1e6:.1f} µs each a tick, "
            f"a minute in {whole.seconds:.1f} s with {setting_up:.1f} s to set up, {whole.megabytes:.0f} MB, "
            f"{metrics['events.key']:.0f} kills, {metrics['stories']:.0f} stories"
        )


def city() -> None:
    """The time includes reading the map."""
    if "CITY_MAP" not in os.environ:
        print("city: left out, since CITY_MAP is not set")
        return
    use_cores(1)
    cost = measure("greenroom", *workloads.city(Path(os.environ["CITY_MAP"]).resolve(), CITY_MINUTES))
    metrics = json.loads(cost.output)["metrics"]
    print(
        f"city: {CITY_MINUTES} minutes in {cost.seconds:.1f} s and {cost.megabytes:.0f} MB, "
        f"{60 * CITY_MINUTES / cost.seconds:.1f} times real time; "
        f"{metrics['incidents.resolved']:.0f} of {metrics['incidents.total']:.0f} incidents resolved"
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
    for society, minutes in [("newsroom", 20), ("town", 30)]:
        runs = [workloads.run(society, {"world.duration": f"{own}m"}) for own in (minutes, 10 * minutes)]
        short, long = in_turn([["greenroom", *arguments] for arguments in runs], 3)
        print(
            f"{society}, ten times as long: {short.seconds:.2f} s to {long.seconds:.2f} s, "
            f"{long.seconds / short.seconds:.1f} times, "
            f"and {long.megabytes / short.megabytes:.2f} times the memory"
        )


PARTS: Sequence[Callable[[], None]] = [flocking, match, study, growth, armies, city, threads, length]

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - {part.__name__ for part in PARTS}:
        sys.exit(f"there is no part called {unknown.pop()}\n{__doc__}")
    CORES = sorted(os.sched_getaffinity(0))
    PROGRAMS = build(ROOT, "--bin greenroom --bench flocking")
    if {"match", "study"} & set(sys.argv[1:]) or not sys.argv[1:]:
        PROGRAMS["first"] = build_first_release()
    for part in PARTS:
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
