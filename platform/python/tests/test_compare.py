"""`greenroom compare`, against SciPy."""

import itertools
import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from greenroom._program import find_program


def games(seed):
    """Ada and Bo play the same matches, and Cy plays others, which are shorter."""
    rng = np.random.default_rng(seed)
    rows = []
    for agent, matches, longest in [("Ada", range(5), 40), ("Bo", range(5), 40), ("Cy", range(5, 9), 20)]:
        power, rate = rng.integers(1, 4), rng.uniform(0.5, 1)
        for match in matches:
            luck = rng.normal(0, 0.1)
            for time in range(rng.integers(1, 4), rng.integers(longest - 8, longest)):
                rows.append((agent, match, time, ((rate + luck) * time + rng.normal()) ** power))
    return pd.DataFrame(rows, columns=["agent", "match", "time", "gold"])


def line(rows, root):
    return stats.linregress(rows.time, np.sign(rows.gold) * np.abs(rows.gold) ** (1 / root))


def means(rows):
    return [own.groupby("time").gold.mean().reset_index() for _, own in rows.groupby("agent")]


def straightest_root(rows):
    return max(range(1, 11), key=lambda root: sum(line(own, root).rvalue ** 2 for own in means(rows)))


def holm(p_values):
    order = np.argsort(p_values)
    raised = np.maximum.accumulate(np.sort(p_values) * np.arange(len(p_values), 0, -1))
    return np.minimum(raised, 1)[np.argsort(order)]


@pytest.mark.parametrize("seed", range(8))
def test_the_lines_and_tests_are_scipys(seed, tmp_path):
    frame = games(seed)
    frame.to_csv(tmp_path / "games.csv")
    command = [find_program(None), "compare", tmp_path / "games.csv", "--json"]
    (finding,) = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["findings"]

    assert finding["root"] == straightest_root(frame)
    for found, own in zip(finding["lines"], means(frame), strict=True):
        fit = line(own, finding["root"])
        expected = [fit.slope, fit.intercept, fit.rvalue**2]
        assert [found["slope"], found["intercept"], found["r_squared"]] == pytest.approx(expected, rel=1e-9)

    found_p, expected_p = [], []
    for found, pair in zip(
        finding["differences"], itertools.combinations(["Ada", "Bo", "Cy"], 2), strict=True
    ):
        rows = frame[frame.agent.isin(pair)]
        times = rows.groupby(["agent", "match"]).time
        tested, root = [times.min().max(), times.max().min()], straightest_root(rows)
        assert (found["tested"], found["root"], found["paired"]) == (tested, root, "Cy" not in pair)
        shared = rows[rows.time.between(*tested)].assign(time=rows.time - np.mean(tested))
        fits = [
            [line(own, root) for _, own in shared[shared.agent == name].groupby("match")] for name in pair
        ]
        for gap, part in [("level", "intercept"), ("slope", "slope")]:
            one, other = ([getattr(fit, part) for fit in own] for own in fits)
            test = (
                stats.ttest_rel(one, other)
                if found["paired"]
                else stats.ttest_ind(one, other, equal_var=False)
            )
            assert found[gap]["difference"] == pytest.approx(np.mean(one) - np.mean(other), rel=1e-9)
            found_p.append(found[gap]["p"])
            expected_p.append(test.pvalue)
    assert found_p == pytest.approx(holm(expected_p), rel=1e-7)
