"""What a mediator learns in a run, against scikit-learn trained on the same run's records."""

import json
import os
import subprocess

import pytest
from sklearn.naive_bayes import CategoricalNB

import greenroom

TOOLS = ["saw", "saw", "axe", "axe", "laser"]
NAMES = [f"cutters-{number}" for number in range(1, 6)]


def posteriors(examples, smoothing, forgetting):
    features = [
        [NAMES.index(name), sorted(set(TOOLS)).index(TOOLS[NAMES.index(name)])] for name, _ in examples
    ]
    classes = [int(is_yes) for _, is_yes in examples]
    weights = [(1 - forgetting) ** age for age in reversed(range(len(examples)))]
    yes = (sum(weight * is_yes for weight, is_yes in zip(weights, classes)) + smoothing) / (
        sum(weights) + 2 * smoothing
    )
    # Each feature has room for one value that has not been seen.
    model = CategoricalNB(alpha=smoothing, class_prior=[1 - yes, yes], min_categories=[6, 4])
    model.fit(features, classes, sample_weight=weights)
    return model.predict_proba([[place, sorted(set(TOOLS)).index(tool)] for place, tool in enumerate(TOOLS)])[
        :, 1
    ]


@pytest.mark.parametrize(("smoothing", "forgetting"), [(1.0, 0.0), (0.3, 0.02)])
def test_the_classifiers_agree_with_scikit_learn(tmp_path, smoothing, forgetting):
    mediator = {"scorer": "random", "smoothing": smoothing, "forgetting": forgetting}
    keys = {
        "world.duration": "2000s",
        "agents.mediator": mediator,
        "agents.cutters.advert.features.tool": TOOLS,
    }
    teams = greenroom.run("bazaar", set=keys, out=tmp_path / "run").teams
    invitations = [one for team in teams for one in team["invitations"] if one["role"] == "cutter"]
    answers = [(one["agent"], one["answer"] == "accepted") for one in invitations]
    outcomes = [(one["agent"], one["went_well"]) for one in invitations if "went_well" in one]

    providers = [
        f'{name} = {{ role = "cutter", features.tool = "{tool}" }}' for name, tool in zip(NAMES, TOOLS)
    ]
    market = [
        f"smoothing = {smoothing}",
        'experience = "run/experience.jsonl"',
        "[roles.cutter]",
        "[providers]",
    ]
    (tmp_path / "market.toml").write_text("\n".join(market + providers))
    command = [os.environ["GREENROOM_BIN"], "team", tmp_path / "market.toml", "--providers", "--json"]
    rated = json.loads(subprocess.check_output(command))["providers"]
    for feature, examples in [("reliability", answers), ("quality", outcomes)]:
        assert len(examples) > 100
        expected = posteriors(examples, smoothing, forgetting)
        assert [provider[feature] for provider in rated] == pytest.approx(expected, rel=1e-9)
