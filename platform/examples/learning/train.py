"""Learns to capture flags from the score alone, by policy gradient, and then tries that on a large map."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from greenroom.env import SocietyEnv, parallel_env

Numbers = NDArray[np.float64]

PLAYER = "red-1"
ROUTES = [f"{place}.route-{part}" for place in ("foe-base", "own-base") for part in ("ahead", "right")]
EPISODES, DISCOUNT, RATE = 150, 0.9, 0.01


def play(env: SocietyEnv, weights: Numbers, seed: int) -> tuple[float, Numbers]:
    """Gives an episode's score, and the change of weights that makes its better choices likelier."""
    names, rng = env.features[PLAYER], np.random.default_rng(seed)
    routes, carrying = [names.index(name) for name in ROUTES], names.index("self.carrying")
    observations, _ = env.reset(seed=seed)
    rewards, slopes = [], []
    while env.agents:
        seen = observations[PLAYER]
        features = np.outer([seen[carrying], 1 - seen[carrying]], seen[routes]).ravel()
        # One row of chances for moving ahead or back, and one for moving right or left.
        chances = np.exp(weights @ features)
        chances /= chances.sum(axis=1, keepdims=True)
        moves = (rng.random((2, 1)) > chances.cumsum(axis=1)[:, :2]).sum(axis=1)
        observations, reward, *_ = env.step({PLAYER: [*moves, 0, 0]})
        rewards.append(reward[PLAYER])
        slopes.append((np.eye(3)[moves] - chances)[:, :, None] * features)
    returns = np.array(rewards)
    for step in reversed(range(len(returns) - 1)):
        returns[step] += DISCOUNT * returns[step + 1]
    advantages = (returns - returns.mean()) / (returns.std() + 1e-9)
    return sum(rewards), np.tensordot(advantages, np.array(slopes), axes=1)


def main() -> None:
    society = Path(__file__).with_name("practice.toml")
    untrained, weights = np.zeros((2, 2, 3, 2 * len(ROUTES)))
    yard = parallel_env(society, groups="red", repeat=3)
    for episode in range(EPISODES):
        score, slope = play(yard, weights, seed=episode)
        weights += RATE * slope
        if episode % 25 == 0:
            print(f"episode {episode:3}: {score:.0f} captures")
    bastion = parallel_env(society, groups="red", set={"world.map": "bastion", "world.duration": "10m"})
    for name, env in [("the yard", yard), ("bastion", bastion)]:
        before, after = (
            np.mean([play(env, policy, seed)[0] for seed in range(1000, 1005)])
            for policy in (untrained, weights)
        )
        print(f"{name}, five new seeds: {before:.1f} captures untrained, and {after:.1f} trained")
        env.close()


if __name__ == "__main__":
    main()
