"""`greenroom.run`, and the schema that the program prints."""

import json
import os
import re
import subprocess
from pathlib import Path

import jsonschema
import pytest
import tomli

import greenroom

PLATFORM = Path(__file__).parents[2]


def test_run_gives_metrics_and_records_and_keeps_a_folder_only_on_request(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keys = {
        "world.duration": "3m",
        "agents.red.skill": ["novice", "adept", "expert"],
        "network": {"loss": 0.1},
    }
    run = greenroom.run("newsroom", seed=3, set=keys)
    assert not list(tmp_path.iterdir())
    assert run.summary["seed"] == 3 and run.summary["society"]["agents"]["red"]["skill"][2] == "expert"
    assert (len(run.reports), len(run.stories)) == (run.metrics["reports"], run.metrics["stories"])
    assert run.events and run.teams and not run.messages

    assert greenroom.run(seed=3, set=keys, out="kept").digest == run.digest
    assert (tmp_path / "kept/report.html").exists()


def test_bad_input_and_a_missing_program_say_what_to_do():
    with pytest.raises(greenroom.InputError, match="did you mean `skill`"):
        greenroom.run(set={"agents.red.skil": "expert"})
    with pytest.raises(greenroom.InputError, match="--trust"):
        greenroom.run(PLATFORM / "examples/newsdesk/society.toml")
    with pytest.raises(greenroom.GreenroomError, match="cargo install"):
        greenroom.run(program="no-such-greenroom")


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(subprocess.check_output([os.environ["GREENROOM_BIN"], "schema"]))
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def test_the_schema_accepts_the_shipped_societies_and_the_manuals(validator):
    files = [
        "assets/societies/newsroom.toml",
        "examples/newsdesk/society.toml",
        "examples/gossip/python.toml",
    ]
    texts = [(PLATFORM / name).read_text() for name in files]
    texts += re.findall(r"```toml\n(.*?)```", (PLATFORM.parent / "docs/societies.md").read_text(), re.DOTALL)
    assert len(texts) > 5
    for text in texts:
        validator.validate(tomli.loads(text))


@pytest.mark.parametrize(
    "text",
    [
        "sede = 1",
        "world.game = 'chess'",
        "agents.a.role = 'scuot'",
        "agents.a = { role = 'reporter', skill = 'expert' }",
        "agents.a = { role = 'editor', strategy = 'psychic' }",
        "agents.a.count = -1",
        "agents.a.weights.atack = 1",
        "agents.a.skill = ['novice', 'godlike']",
        "agents.a.churn.stya = '1m'",
    ],
)
def test_the_schema_refuses_what_the_program_would(validator, text):
    assert not validator.is_valid(tomli.loads(text))
