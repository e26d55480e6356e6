"""The pandas frames of runs and studies, dicts in place of files, and the notebook."""

import pickle
import re
from pathlib import Path

import matplotlib
import nbclient
import nbformat
import pandas
import pytest

import greenroom

ROOT = Path(__file__).parents[3]
SOCIETY = {
    "extends": "town",
    "world": {"duration": "4m"},
    "agents": {"pumps": {"reliability": {"each": [0.25, 1.0]}}},
    "record": {"series": ["incidents.total"], "every": "1m"},
}


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_runs_frames_agree_with_its_records_and_have_agents_in_rows():
    run = greenroom.run(SOCIETY, seed=2)
    frames = run.frames
    assert list(frames.events.kind) == [event["kind"] for event in run.events]
    assert list(frames.teams.outcome) == [team["outcome"] for team in run.teams]
    assert len(frames.stories) == run.metrics["stories"] > 0
    assert list(frames.series.time) == [0, 60, 120, 180, 240]
    assert frames.series.value.iloc[-1] == run.metrics["incidents.total"]
    assert "reporters-1" in set(frames.paths.agent)

    agents = frames.agents.set_index("agent")
    assert list(agents.query("group == 'pumps'").reliability) == [0.25, 1.0] * 3
    assert agents.speed["pumps-1"] == run.metrics["speed.pumps-1"]
    assert not any("pumps-1" in column for column in agents.columns)


def test_frames_are_the_same_from_a_folder_and_after_pickling():
    kept = greenroom.run(SOCIETY, out="run")
    unkept = pickle.loads(pickle.dumps(greenroom.run(SOCIETY)))
    pandas.testing.assert_frame_equal(unkept.frames.teams, kept.frames.teams)
    pandas.testing.assert_frame_equal(greenroom.Frames("run").agents, kept.frames.agents)
    with pytest.raises(greenroom.InputError, match="did you mean `teams`"):
        kept.frames["team"]


def test_a_dict_is_the_same_society_as_its_file():
    Path("mine.toml").write_text(
        "world.duration = '20s'\nagents.red = { role = 'participant', side = 'red' }"
    )
    society = {"world": {"duration": "20s"}, "agents": {"red": {"role": "participant", "side": "red"}}}
    assert greenroom.run(society).digest == greenroom.run("mine.toml").digest
    with pytest.raises(greenroom.InputError, match="durration"):
        greenroom.run({"world": {"durration": "20s"}})


def test_a_study_from_a_dict_keeps_long_tables_in_a_folder_that_it_finds_again():
    plan = {"society": SOCIETY, "seeds": 2, "vary": {"agents.reporters.count": [2, 8]}, "keep": ["teams"]}
    study = greenroom.study(plan, quiet=True)
    counts = study.frames.teams.groupby(["agents.reporters.count", "seed"]).size()
    assert list(counts) == list(study["teams.requested"])
    assert greenroom.study(plan, quiet=True).attrs["study"]["folder"] == study.attrs["study"]["folder"]
    assert [path.name for path in Path().iterdir()] == ["studies"]
    with pytest.raises(greenroom.InputError, match="has not kept `agents`"):
        len(study.frames.agents)


def test_fail_fast_raises_the_cause():
    agents = {"mine": {"role": "script", "code": 'fn start(cx) { throw "no luck"; }'}}
    with pytest.raises(greenroom.GreenroomError, match="no luck"):
        greenroom.study({"society": {"agents": agents}, "seeds": 50}, fail_fast=True, quiet=True)


def test_a_summary_for_a_notebook_has_the_figures_and_keeps_text_as_text():
    run = greenroom.run(SOCIETY)
    assert "incidents.resolved" in run._repr_html_()
    plan = {"question": "<b>Why?</b>", "society": SOCIETY, "seeds": 2, "outcomes": ["incidents.resolved"]}
    html = greenroom.study(plan, quiet=True)._repr_html_()
    assert "incidents.resolved" in html and "&lt;b&gt;Why?" in html


def test_the_manuals_plot_of_learned_against_true_reliability():
    matplotlib.use("agg")
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs/tables.md").read_text(), re.DOTALL)[1]
    assert len(code.splitlines()) <= 10
    names = {}
    exec(code.replace('"seeds": 10', '"seeds": 2'), names)
    crews = names["crews"]
    assert crews["reliability"].corr(crews["learned.reliability"]) > 0.5


def test_the_notebook_runs():
    notebook = nbformat.read(ROOT / "platform/examples/notebook/town.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=600).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 3
