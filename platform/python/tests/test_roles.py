"""Roles written in Python, against the real program, which GREENROOM_BIN names."""

import sys
import textwrap
from pathlib import Path

import pytest

import greenroom

EXAMPLES = Path(__file__).parents[2] / "examples"


def play(folder, methods, top="", **keys):
    """Plays two seconds with one more agent, whose role has these methods."""
    body = textwrap.indent(textwrap.dedent(methods), "    ")
    (folder / "role.py").write_text(
        f"from greenroom import Role\n{top}\nclass Mine(Role):{body}\nMine().serve()"
    )
    group = {"role": "process", "command": [sys.executable, folder / "role.py"], **keys}
    return greenroom.run(set={"world.duration": "2s", "agents.mine": group}, trace=True)


def test_the_tutorials_role_does_in_python_what_it_does_in_rhai():
    python = greenroom.run(EXAMPLES / "gossip/python.toml", trust=True, trace=True)
    script = greenroom.run(EXAMPLES / "gossip/script.toml", trace=True)
    assert python.metrics["told"] > 3
    assert (python.digest, python.metrics, python.messages) == (
        script.digest,
        script.metrics,
        script.messages,
    )


def test_a_python_editor_and_rhai_reporters_cover_a_match_reproducibly():
    first, second = (greenroom.run(EXAMPLES / "newsdesk/society.toml", trust=True, threads=n) for n in (1, 3))
    assert first.summary["repeats_from"] == "answers"
    assert (first.digest, first.stories) == (second.digest, second.stories)
    assert first.metrics["net.stories"] > 0.5
    assert first.metrics["messages.undeliverable"] == 0
    assert {story["source"] for story in first.stories} == {"editor"}


def test_a_role_can_jump_walk_and_chat(tmp_path):
    methods = """
        def step(self, cx):
            cx.move_along([1, 0])
            cx.walk()
            cx.wield("pistol")
            if cx.tick == 10:
                cx.jump()
                cx.say("all")
            if cx.tick == 11:
                cx.say_to_side("ours")
    """
    metrics = play(tmp_path, methods, side="red").metrics
    assert [metrics[f"actions.{action}.mine"] for action in ("jump", "say", "run")] == [1, 2, 0]
    assert metrics["actions.walk.mine"] > 0 == metrics["agents.rejected"]


def test_an_error_shows_its_traceback_from_the_users_code(tmp_path):
    methods = """
        def step(self, cx):
            if cx.tick >= 3:
                {}["missing"]
    """
    with pytest.raises(greenroom.RunFailed) as failed:
        play(tmp_path, methods, max_restarts=1)
    message = str(failed.value)
    assert message.startswith("mine failed at tick 4: Traceback")
    assert 'role.py", line 6, in step' in message and "KeyError: 'missing'" in message
    assert "_role.py" not in message
    assert (failed.value.run.summary["ticks"], failed.value.run.metrics["agents.restarts"]) == (20, 1)


def test_printing_is_harmless_and_not_a_number_is_rejected_and_counted(tmp_path, capsys):
    methods = """
        def step(self, cx):
            print("thinking")
            cx.move_along([float("nan"), 0])
            cx.count("steps", float("inf") if cx.tick == 0 else 1)
    """
    metrics = play(tmp_path, methods, top="print('loading')").metrics
    assert (metrics["agents.restarts"], metrics["agents.rejected"], metrics["steps"]) == (0, 21, 19)
    assert {"loading", "thinking"} <= set(capsys.readouterr().err.split())


def test_chance_and_the_order_of_sets_repeat(tmp_path):
    methods = """
        def step(self, cx):
            cx.record("draw", [cx.random.random(), random.random(), list(set("abcdefgh"))])
    """
    first, second = (play(tmp_path, methods, top="import random", count=2).messages for _ in range(2))
    assert first == second
    assert len({message["body"][0] for message in first if message["kind"] == "draw"}) == 40


def test_a_role_joins_a_team_and_uses_its_body(tmp_path):
    methods = """
        def start(self, cx):
            self.home = next(thing["home"] for thing in cx.world["objects"] if thing["id"] == "red-base")
            self.first = cx.percept["body"]["position"]
            cx.sleep_until(0.5)
        def step(self, cx):
            if cx.tick == 5:
                cx.send(cx.mediator, "recruit", {"request": "defence"})
            if cx.tick >= 5:
                cx.go_to(self.home, within=0.1)
        def on_invite(self, cx, invite, sender):
            cx.send(sender, "accept", {"team": invite["team"]})
        def on_muster(self, cx, muster, sender):
            pass
        def finish(self, cx):
            cx.count("moved", cx.percept["body"]["position"] != self.first)
    """
    run = play(tmp_path, methods, side="red", offers=["guard"])
    assert run.teams[0]["terms"]["members"] == [{"agent": "mine", "role": "guard"}]
    assert run.metrics["moved"] == 1


def roadside(scorer):
    return greenroom.run(
        EXAMPLES / "roadside/society.toml", set={"agents.mediator.scorer": scorer}, trust=True
    )


def test_nearest_in_python_gives_the_built_in_ones_teams():
    python = roadside({"command": [sys.executable, EXAMPLES / "roadside/nearest.py"]})
    assert python.metrics["teams.succeeded"] > 5
    assert python.teams == roadside("nearest").teams


def test_the_upper_confidence_bound_rule_comes_to_prefer_those_who_answer():
    run = greenroom.run(EXAMPLES / "roadside/ucb.toml", set={"world.duration": "40m"}, trust=True)
    leads = [team["invitations"][0]["agent"] for team in run.teams if team["invitations"]]
    late = leads[len(leads) // 2 :]
    reliable = sum(name in ("mechanics-1", "mechanics-3", "wardens-2", "wardens-4") for name in late)
    assert reliable > 0.6 * len(late)


def test_a_scorer_that_raises_is_shown_with_its_traceback(tmp_path, capfd):
    (tmp_path / "broken.py").write_text(
        "from greenroom import Scorer\n"
        "class Broken(Scorer):\n"
        "    def score(self, request, candidate): return candidate['meters']\n"
        "Broken().serve()"
    )
    with pytest.raises(greenroom.RunFailed, match="KeyError"):
        roadside({"command": [sys.executable, tmp_path / "broken.py"]})


COUNTS_LIES = """
    def start(self, cx):
        cx.count("lies", cx.params.get("lies", 0))
"""


def test_declared_keys_have_defaults_and_refuse_any_other(tmp_path):
    methods = """
        KEYS = {"lies": 2, "mood": "calm"}
        def start(self, cx):
            cx.count("lies", cx.params["lies"])
    """
    assert play(tmp_path, methods, params={"mood": "cross"}).metrics["lies"] == 2
    assert play(tmp_path, methods, params={"lies": 4}).metrics["lies"] == 4
    with pytest.raises(greenroom.RunFailed, match="(?s)`liess`.*did you mean `lies`"):
        play(tmp_path, methods, params={"liess": 4})


def test_a_declared_key_refuses_another_type_and_a_dict_declares_keys_of_its_own(tmp_path):
    methods = """
        KEYS = {"on": False, "odds": {"win": 0.5, "draw": 0.25}}
        def start(self, cx):
            cx.count("odds", sum(cx.params["odds"].values()))
    """
    assert play(tmp_path, methods, params={"odds": {"win": 1}}).metrics["odds"] == 1.25
    for params, cause in [
        ({"on": "false"}, "must be true or false"),
        ({"odds": {"drew": 0}}, "no key `drew`"),
    ]:
        with pytest.raises(greenroom.RunFailed, match=cause):
            play(tmp_path, methods, params=params, max_restarts=0)


def test_a_key_that_no_agent_reads_in_a_whole_run_is_an_error(tmp_path):
    assert play(tmp_path, COUNTS_LIES, params={"lies": {"each": [1, 10]}}, count=3).metrics["lies"] == 12
    with pytest.raises(greenroom.RunFailed, match="params.liess`"):
        play(tmp_path, COUNTS_LIES, params={"liess": 4})


def test_a_key_that_one_agent_of_the_group_reads_is_no_error(tmp_path):
    methods = """
        def finish(self, cx):
            if cx.name == "mine-2":
                cx.count("lies", cx.params["lies"])
    """
    assert play(tmp_path, methods, params={"lies": 4}, count=3).metrics["lies"] == 4


def test_a_role_knows_its_neighbours(tmp_path):
    (tmp_path / "role.py").write_text(
        "from greenroom import Role\n"
        "class Mine(Role):\n"
        "    def finish(self, cx):\n"
        "        cx.record('near', {'names': cx.neighbours})\n"
        "Mine().serve()"
    )
    group = {"role": "process", "command": [sys.executable, tmp_path / "role.py"], "count": 3}
    society = {"world": {"duration": "1s"}, "network": {"links": "star"}, "agents": {"node": group}}
    near = greenroom.run(society).frames["record.near"]
    assert list(near.names) == ["node-2 node-3", "node-1", "node-1"]


def test_a_role_with_an_unseeded_generator_repeats_only_from_its_answers(tmp_path):
    (tmp_path / "role.py").write_text(
        "import random\n"
        "from greenroom import Role\n"
        "dice = random.SystemRandom()\n"
        "class Mine(Role):\n"
        "    def step(self, cx):\n"
        "        cx.move_along([dice.uniform(-1, 1), dice.uniform(-1, 1)])\n"
        "Mine().serve()"
    )
    society = tmp_path / "society.toml"
    society.write_text(
        f"extends = 'newsroom'\nworld.duration = '10s'\n"
        f"agents.mine = {{ role = 'process', command = ['{sys.executable}', 'role.py'], count = 2 }}"
    )
    live = [greenroom.run(society, seed=4, trust=True, out=tmp_path / name) for name in ("one", "two")]
    assert live[0].digest != live[1].digest
    assert [(run.summary["reproducible"], run.summary["repeats_from"]) for run in live] == [
        (False, "answers")
    ] * 2

    (tmp_path / "role.py").unlink()
    again = [greenroom.run(society, answers=tmp_path / name) for name in ("one", "two")]
    assert [run.digest for run in again] == [run.digest for run in live]
