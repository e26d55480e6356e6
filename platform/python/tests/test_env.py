"""The PettingZoo environment."""

import contextlib
import copy
import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import supersuit
from gymnasium.utils import seeding
from pettingzoo.test import parallel_api_test, parallel_seed_test, state_test
from pettingzoo.utils import parallel_to_aec

import greenroom
from greenroom.env import parallel_env

EXAMPLE = Path(__file__).parents[2] / "examples" / "learning"
GAMES = ["ctf", "deathmatch", "domination", "bomb", "king-of-the-hill"]
NOBODY = {f"agents.{group}.count": 0 for group in ["reporters", "editor", "mediator", "commentary"]}


def play(env, policy, seed=1, **options):
    """Gives each agent's total reward, and the last step."""
    observations, _ = env.reset(seed=seed, options=options)
    totals = dict.fromkeys(env.agents, 0.0)
    while env.agents:
        seen = {name: dict(zip(env.features[name], row)) for name, row in observations.items()}
        observations, rewards, *rest = env.step({name: policy(name, seen[name]) for name in env.agents})
        assert all(env.observation_space(name).contains(row) for name, row in observations.items())
        totals = {name: total + rewards[name] for name, total in totals.items()}
    return totals, rest


def towards(seen, place):
    ahead, right = seen[f"{place}.route-ahead"], seen[f"{place}.route-right"]
    turn = 0 if ahead > 0.99 else (1 if ahead > 0.8 else 3) + (right < 0)
    return [1 if ahead > 0.8 else 0, 0, turn]


def runner(_, seen):
    return [*towards(seen, "own-base" if seen["self.carrying"] else "foe-base"), int(seen["foe-1.seen"])]


def duel(tmp_path, rows, **keys):
    (tmp_path / "duel.map").write_text("\n".join(rows))
    sides = {"agents.red.count": 1, "agents.blue.count": 1, "world.map": tmp_path / "duel.map"}
    return parallel_env(groups=["red", "blue"], set=NOBODY | sides | keys)


@pytest.mark.parametrize("game", GAMES)
def test_pettingzoos_own_tests_pass(game):
    keys = {"world.game": game, "world.duration": "20s", "world.map": "generated"}

    def make():
        return parallel_env(groups=["red", "reporters"], set=keys, claims=game in GAMES[:3])

    parallel_api_test(make(), num_cycles=300)
    parallel_seed_test(make)
    state_test(parallel_to_aec(make()), make())


def brief_matches():
    """An environment whose episodes are one step long."""
    return parallel_env(groups="red", set={"world.duration": "2s"}, repeat=20)


def last_info(env, seed=None):
    env.reset(seed=seed)
    return env.step({})[4]["red-1"]


def test_a_seed_plays_that_seed_and_fixes_the_episodes_after_it(tmp_path):
    env = brief_matches()
    first, again, other = (
        [last_info(env, start), last_info(env), last_info(env)] for start in (7, np.int64(7), 8)
    )
    assert first == again
    assert len({info["digest"] for info in first + other}) == 6
    assert last_info(env, first[2]["seed"]) == first[2]
    env.reset(seed=7, options={"out": tmp_path})
    env.step({})
    assert json.loads((tmp_path / "run.json").read_text())["seed"] == first[0]["seed"] == 7


@pytest.mark.parametrize("seed", [None, 1])
def test_vectorised_copies_play_different_matches(seed):
    copies = supersuit.concat_vec_envs_v1(supersuit.pettingzoo_env_to_vec_env_v1(brief_matches()), 4)
    copies.reset(seed=seed)
    rounds = [copies.step(np.zeros((12, 4), int))[4] for _ in range(10)]
    copies.close()
    assert len({info["digest"] for infos in rounds for info in infos}) == 40


def test_unseeded_environments_and_copies_of_a_seeded_one_play_their_own_episodes():
    original = brief_matches()
    seeded = last_info(original, 7)
    copies = [pickle.loads(pickle.dumps(original)), copy.deepcopy(original), copy.copy(original)]
    envs = [original, *copies, brief_matches(), brief_matches()]
    assert len({last_info(env)["digest"] for env in envs}) == len(envs)
    assert all(last_info(env, 7) == seeded for env in copies)


def test_np_random_is_as_gymnasium_specifies():
    env = brief_matches()
    entropy = env.np_random_seed
    assert env.np_random.random() == seeding.np_random(entropy)[0].random()
    env.reset(seed=5)
    assert env.np_random.random() == seeding.np_random(5)[0].random()
    generator = env.np_random
    env.reset()
    assert env.np_random is generator and env.np_random_seed == 5
    seeds = []
    for _ in range(2):
        env.np_random = np.random.default_rng(3)
        seeds.append(last_info(env)["seed"])
    assert seeds[0] == seeds[1] and env.np_random_seed == -1


def test_supersuit_skips_a_random_number_of_frames():
    env = supersuit.frame_skip_v0(parallel_env(groups="red"), (2, 5))
    env.reset(seed=1)
    env.step(dict.fromkeys(env.agents, np.zeros(4, int)))
    assert 0.2 <= env.unwrapped.percept("red-1")["time"] <= 0.5


def test_the_state_has_what_no_learner_sees(tmp_path):
    rows = ["R.r..#..b.B", ".....#.....", ".....#.....", ".....#.....", "..........."]
    env = duel(tmp_path, rows, **{"world.duration": "1s"})
    with pytest.raises(greenroom.InputError, match="reset"):
        env.state()
    env.reset(seed=1)
    while env.agents:
        env.step({"blue-1": [0, 1, 0, 0]})
        state = dict(zip(env.state_features, env.state(), strict=True))
        x, y, _ = env.percept("blue-1")["body"]["position"]
        assert [state["body.blue-1.x"], state["body.blue-1.y"]] == pytest.approx([x / 11, y / 5], abs=0.001)
    assert env.percept("red-1")["sightings"] == []
    assert state["game.time"] == state["body.red-1.health"] == state["object.blue-flag.is-home"] == 1
    assert state["object.blue-flag.x"] == pytest.approx(10.5 / 11)


@pytest.mark.parametrize("game", GAMES)
def test_the_state_has_every_body_and_item_on_each_generated_map(game):
    env = parallel_env(groups="red", set={"world.game": game, "world.map": "generated"})
    for seed in range(3):
        env.reset(seed=seed)
        assert env.state_space.contains(env.state())
        state = dict(zip(env.state_features, env.state(), strict=True))
        assert state["body.blue-3.alive"] == state["body.reporters-1.alive"] == 1
        items = [value for name, value in state.items() if name.startswith("item.") and "present" in name]
        assert items and all(items)


def test_players_earn_their_sides_lead_and_one_policy_serves_either_side(tmp_path):
    for side, other in [("red", "blue"), ("blue", "red")]:
        env = parallel_env(groups=["red", "blue"], set={"world.duration": "3m"})
        totals, (terminated, truncated, infos) = play(
            env,
            lambda name, seen, side=side: runner(name, seen) if name == f"{side}-1" else None,
            out=tmp_path / side,
        )
        metrics = infos["red-1"]["metrics"]
        assert totals[f"{side}-2"] == -totals[f"{other}-1"] == metrics[f"score.{side}"] >= 2
        assert all(truncated.values()) and not any(terminated.values())
        assert (tmp_path / side / "replay.jsonl.gz").exists()


def test_in_a_free_for_all_a_player_earns_its_own_points_and_a_decided_game_terminates(tmp_path):
    keys = {"world.game": "deathmatch", "world.rules.free_for_all": True, "world.score_limit": 2}
    env = duel(tmp_path, ["Rr...bB"], **keys)
    totals, (terminated, truncated, _) = play(
        env, lambda name, seen: [0, 0, int(seen["foe-1.ahead"] <= 0.02) * 3, 1] if name == "red-1" else None
    )
    assert totals == {"red-1": 2, "blue-1": 0} and all(terminated.values()) and not any(truncated.values())


@pytest.mark.parametrize("claims", [False, True])
def test_reporters_rewards_add_up_to_net_coverage(claims):
    env = parallel_env(groups="reporters", set={"world.duration": "4m"}, claims=claims)
    rng = np.random.default_rng(1)

    def watcher(name, seen):
        move = towards(seen, "red-base" if name[-1] in "12" else "blue-base")
        return move + [
            rng.integers(1, 1 + len(env.claims)) if rng.random() < 0.02 else 0 for _ in range(claims)
        ]

    totals, (*_, infos) = play(env, watcher)
    metrics = infos["reporters-1"]["metrics"]
    assert totals["reporters-3"] == pytest.approx(metrics["net.reports"] * metrics["events.key"])
    assert metrics["coverage.reports"] > 0.2 and (totals["reporters-1"] < 0) == claims


def test_an_observation_is_the_same_whatever_goes_on_beyond_the_percept(tmp_path):
    rows = ["R.r..#..b.B", ".....#.....", ".....#.....", ".....#.....", "..........."]
    env = duel(tmp_path, rows, **{"world.bodies.hearing": 0, "world.duration": "2s"})

    def history(blues):
        env.reset(seed=1)
        steps = [env.step({"red-1": [0, 0, 3, 0], "blue-1": blues})[0] for _ in range(20)]
        return {name: np.array([step[name] for step in steps]) for name in env.possible_agents}

    idle, busy = history([0, 0, 0, 0]), history([1, 0, 3, 1])
    assert (idle["red-1"] == busy["red-1"]).all() and (idle["blue-1"] != busy["blue-1"]).any()
    assert env.percept("red-1")["sightings"] == [] and env.features["red-1"] == env.features["blue-1"]


def test_an_agent_that_is_not_there_yet_sees_only_the_scoreboard():
    env = parallel_env(groups="red", set={"agents.red.join": "1s"}, repeat=10)
    assert not env.reset(seed=7)[0]["red-1"].any()
    assert env.step({})[0]["red-1"][env.features["red-1"].index("self.alive")] == 1


def test_a_rendering_shows_the_bodies_where_they_are():
    env = parallel_env(groups="red", render_mode="rgb_array")
    env.reset(seed=7)
    picture, (x, y, _) = env.render(), env.percept("red-1")["body"]["position"]
    assert picture.shape == (35 * 8, 99 * 8, 3) and picture.dtype == np.uint8
    assert picture[int(8 * y), int(8 * x)].tolist() == [200, 55, 45]


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"groups": "rde"}, "name some of: blue, red, reporters"),
        ({"groups": "editor"}, "with bodies"),
        ({"groups": []}, "no group"),
        ({"groups": "red", "repeat": 0}, "repeat"),
        ({"groups": "red", "nearest": 1.5}, "nearest"),
        ({"groups": "red", "claims": True}, "for reporters"),
        ({"groups": "red", "render_mode": "human"}, "rgb_array"),
        ({"groups": "red", "set": {"seed": 3}}, "reset"),
        ({"groups": "red", "set": {"world.gaem": "ctf"}}, "game"),
        ({"groups": "red", "set": {"agents.red.spawn_limit": 1}}, "spawn_limit"),
    ],
)
def test_a_bad_argument_is_refused_with_a_remedy(keys, words):
    with pytest.raises(greenroom.InputError, match=words):
        parallel_env(**keys)


def test_a_bad_call_is_refused_and_the_environment_goes_on(tmp_path):
    env = parallel_env(groups="red")
    with pytest.raises(greenroom.InputError, match="reset"):
        env.step({})
    (tmp_path / "mine").write_text("keep")
    with pytest.raises(greenroom.InputError, match="empty"):
        env.reset(options={"out": tmp_path})
    env.reset(seed=7)
    for actions in [
        {"red-9": [0] * 4},
        {"red-1": [0] * 3},
        {"red-1": [3, 0, 0, 0]},
        {"red-1": [0.5, 0, 0, 0]},
    ]:
        with pytest.raises(greenroom.InputError, match="red-"):
            env.step(actions)
    env.step({})
    assert env.percept("red-1")["time"] == 0.1
    env.close()
    with pytest.raises(greenroom.GreenroomError, match="closed"):
        env.reset()


def test_an_interrupt_at_any_point_of_a_step_leaves_it_ready_for_a_reset():
    env = parallel_env(groups="red")
    first = env.reset(seed=1)[0]["red-1"]
    for lines in range(1, 30):
        left = iter(range(lines))

        def interrupt(frame, event, _, left=left):
            if (
                event == "line"
                and frame.f_code.co_filename.endswith("_worker.py")
                and next(left, None) is None
            ):
                raise KeyboardInterrupt
            return interrupt

        sys.settrace(interrupt)
        with contextlib.suppress(KeyboardInterrupt):
            env.step({})
        sys.settrace(None)
        assert (env.reset(seed=1)[0]["red-1"] == first).all()


def test_a_file_that_changes_between_episodes_is_refused(tmp_path):
    (tmp_path / "my.toml").write_text("extends = 'newsroom'")
    env = parallel_env(tmp_path / "my.toml", groups="red")
    (tmp_path / "my.toml").write_text("extends = 'newsroom'\nagents.red.count = 1")
    with pytest.raises(greenroom.InputError, match="has changed"):
        env.reset()


def test_the_manuals_example_runs(capsys):
    exec((EXAMPLE.parents[2] / "docs" / "learning.md").read_text().split("```python")[1].split("```")[0], {})
    assert capsys.readouterr().out.endswith("(280, 792, 3)\n")


def test_the_example_learns():
    printed = subprocess.run(
        [sys.executable, EXAMPLE / "train.py"], capture_output=True, text=True, check=True
    )
    for line in printed.stdout.splitlines()[-2:]:
        untrained, trained = (float(word) for word in line.split() if word[0].isdigit())
        assert trained > 5 * max(untrained, 1), line


def teammates(answer, **arguments):
    """Plays a runner that always answers so, beside an escort. Gives the metrics, and the roles it had."""
    keys = {
        "world.duration": "3m",
        "agents.reporters.count": 0,
        "agents.blue.count": 0,
        "agents.red": {"count": 1, "offers": ["escort"], "pace": 0.25, "weights": {"defend": 0}},
        "agents.mine": {"role": "participant", "side": "red", "offers": ["runner"]},
    }
    roles = set()

    def policy(name, seen):
        roles.update(key for key, value in seen.items() if key.startswith("team.as-") and value)
        if seen["team.present"]:
            return [*towards(seen, "own-base" if seen["self.carrying"] else "team"), 0, 0]
        return [0, 0, 0, 0, answer if seen["invitation.present"] else 0]

    with contextlib.closing(parallel_env(groups=["mine"], set=keys, teams=True, **arguments)) as env:
        _, (_, _, infos) = play(env, policy)
    return infos["mine"]["metrics"], roles


def test_a_learner_that_accepts_is_led_to_its_teams_place_and_succeeds():
    metrics, roles = teammates(1)
    assert roles == {"team.as-runner"} and metrics["teams.succeeded"] >= 1


def test_a_learner_that_declines_or_is_silent_joins_no_team():
    for answer in [0, 2]:
        metrics, roles = teammates(answer)
        assert not roles and metrics["teams.formed"] == 0 and metrics["teams.requested"] > 0


def test_a_long_step_leaves_time_to_answer_or_is_refused():
    assert teammates(1, repeat=24)[1] == {"team.as-runner"}
    with pytest.raises(greenroom.InputError, match="at most 24"):
        teammates(1, repeat=25)


def test_an_environment_with_teams_follows_the_api():
    keys = {"world.duration": "40s", "agents.mine": {"role": "participant", "side": "red", "count": 2}}
    with contextlib.closing(parallel_env(groups=["mine"], set=keys, teams=True)) as env:
        parallel_api_test(env, num_cycles=450)


@pytest.mark.parametrize(
    "groups, keys, said",
    [
        (["reporters"], {}, "none is controlled"),
        (["red"], {}, "nobody would ask"),
        (["red"], {"agents.mediator.count": 0}, "needs a mediator"),
    ],
)
def test_teams_are_refused_where_no_invitation_could_come(groups, keys, said):
    with pytest.raises(greenroom.InputError, match=said):
        parallel_env(groups=groups, set=keys, teams=True)


def test_learners_in_the_town_work_on_incidents_and_deliver_their_loads(tmp_path):
    roles = set()

    def policy(name, seen):
        roles.update(key for key, value in seen.items() if key.startswith("team.as-") and value)
        place = "load" if seen["load.route-length"] else "team"
        move = towards(seen, place) if seen[f"{place}.route-length"] > 0.05 else [0, 0, 0]
        return [*move, 2, int(seen["invitation.present"])]

    keys = {"world.duration": "10m", "world.size": 250, "agents.medics.quality": 1}
    with contextlib.closing(parallel_env("town", groups=["medics"], set=keys, teams=True)) as env:
        play(env, policy, out=tmp_path / "run")
    events = [json.loads(line) for line in (tmp_path / "run" / "events.jsonl").read_text().splitlines()]
    kinds = {event["kind"] for event in events if "medics-" in str([event["player"], event.get("players")])}
    assert roles == {"team.as-medic"}
    assert "delivery" in kinds and any(kind.endswith("-resolved") for kind in kinds)
