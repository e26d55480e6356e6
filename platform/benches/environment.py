"""Steps a second of the PettingZoo environment, with six controlled agents who act at random.

GREENROOM_BIN=target/release/greenroom python platform/benches/environment.py
"""

import statistics
import time

import numpy as np

from greenroom.env import parallel_env

CASES: dict[str, tuple[dict[str, object], list[str]]] = {
    "newsroom, red and blue": ({}, ["red", "blue"]),
    "the same on a new map each time": ({"world.map": "generated"}, ["red", "blue"]),
    "newsroom, six reporters": ({"agents.reporters.count": 6}, ["reporters"]),
}


def rate(keys: dict[str, object], groups: list[str]) -> list[float]:
    """Each of five whole matches, with its reset. The actions are drawn beforehand."""
    env, rng, rates = parallel_env(groups=groups, set=keys), np.random.default_rng(1), []
    for seed in range(5):
        draws = {
            name: rng.integers(space.nvec, size=(12000, len(space)))
            for name, space in env.action_spaces.items()
        }
        started, steps = time.perf_counter(), 0
        env.reset(seed=seed)
        while env.agents:
            env.step({agent: draws[agent][steps] for agent in env.agents})
            steps += 1
        rates.append(steps / (time.perf_counter() - started))
    env.close()
    return rates


if __name__ == "__main__":
    for name, (keys, groups) in CASES.items():
        rates = rate(keys, groups)
        print(
            f"{name}: {statistics.median(rates):,.0f} steps a second ({min(rates):,.0f} to {max(rates):,.0f})"
        )
