"""`greenroom.study`, and its statistics against SciPy's."""

import xml.etree.ElementTree as ElementTree

import numpy
import pandas
import pytest
from scipy import optimize, stats

import greenroom

STUDY = """
seeds = 9
baseline = "plain"
outcomes = ["margin", "coverage.reports", "ticks.attack"]
set."world.duration" = "90s"
vary."agents.reporters.count" = [1, 2, 4]
conditions.plain = {}
conditions.mismatch = { "agents.red.skill" = "expert", "agents.blue.skill" = "novice" }
metrics.margin = "points.red-1 - points.blue-1"
"""
COUNT = "agents.reporters.count"
SHARES = ("accuracy", "coverage", "exposure", "teams.curve", "teams.late_success", "teams.success")


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=1e-12)


def table(folder, name):
    return pandas.read_csv(folder / name).to_dict("records")


@pytest.fixture(scope="module")
def studied(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "study.toml").write_text(STUDY)
    return greenroom.study(folder / "study.toml", out=folder / "out"), folder / "out"


def values(frame, condition, count, metric):
    return frame[(frame.condition == condition) & (frame[COUNT] == count)].set_index("seed")[metric].dropna()


def test_the_frame_has_a_row_for_each_run_with_the_runs_own_figures(studied):
    frame, _ = studied
    assert len(frame) == frame.attrs["study"]["runs"]["ok"] == 54
    run = greenroom.run(seed=4, set={"world.duration": "90s", COUNT: 2})
    (row,) = frame[(frame.condition == "plain") & (frame[COUNT] == 2) & (frame.seed == 4)].to_dict("records")
    assert row["digest"] == run.digest
    # Outlets are off in a study, so nothing is delivered there.
    expected = {name: value for name, value in run.metrics.items() if value is not None} | {
        "bulletins.delivered": 0
    }
    assert {name: row[name] for name in expected} == expected


def test_means_and_intervals_agree_with_scipy(studied):
    frame, folder = studied
    rows = [row for row in table(folder, "summary.csv") if row["sd"] > 0]
    assert len(rows) > 200
    for row in rows:
        sample = values(frame, row["condition"], row[COUNT], row["metric"])
        interval = stats.t.interval(0.95, len(sample) - 1, sample.mean(), stats.sem(sample))
        column = frame[row["metric"]].dropna()
        if column.isin([0, 1]).all():
            interval = stats.binomtest(int(sample.sum()), len(sample)).proportion_ci(method="wilson")
        elif row["metric"].startswith(SHARES):
            interval = numpy.clip(interval, 0, 1)
        elif row["metric"].startswith("net."):
            interval = numpy.clip(interval, None, 1)
        expected = [len(sample), sample.mean(), sample.std(ddof=1), *interval]
        assert [row[name] for name in ("n", "mean", "sd", "ci_low", "ci_high")] == close(expected)


def test_paired_tests_and_holms_correction_agree_with_scipy(studied):
    frame, folder = studied
    rows = table(folder, "comparisons.csv")
    assert len(rows) == 9
    for row in rows:
        pairs = [values(frame, name, row[COUNT], row["metric"]) for name in ("mismatch", "plain")]
        own, baseline = pairs[0].align(pairs[1], join="inner")
        test, difference = stats.ttest_rel(own, baseline), own - baseline
        expected = [
            test.statistic,
            test.pvalue,
            *test.confidence_interval(),
            difference.mean() / difference.std(),
        ]
        assert [row[name] for name in ("t", "p", "ci_low", "ci_high", "effect_size")] == close(expected)
        family = sorted(other["p"] for other in rows if other["metric"] == row["metric"])
        stepped = numpy.maximum.accumulate(numpy.array(family) * [3, 2, 1]).clip(max=1)
        assert row["p_holm"] == close(stepped[family.index(row["p"])])


def score_of_paired_difference(difference, gains, losses, n):
    """Tango's statistic, with the likeliest chance of a loss found by search instead of by his formula."""

    def deviance(loss):
        chances = [loss + difference, loss, 1 - 2 * loss - difference]
        return -stats.multinomial.logpmf([gains, losses, n - gains - losses], n, chances)

    bounds = (max(0, -difference), (1 - difference) / 2)
    loss = optimize.minimize_scalar(deviance, bounds=bounds, options={"xatol": 1e-12}).x
    return (gains - losses - n * difference) / (n * (2 * loss + difference * (1 - difference))) ** 0.5


def test_outcomes_of_0_or_1_agree_with_scipy(tmp_path):
    (tmp_path / "study.toml").write_text("""
        seeds = 30
        baseline = 0.5
        metrics.win = "won > 0"
        vary."agents.a.params.chance" = [0.0, 0.1, 0.5, 0.7, 0.95]
        [set]
        world.duration = "100ms"
        agents.a.role = "script"
        agents.a.code = '''fn start(cx) {
            if cx.params.chance > 0.6 { cx.random(); }
            if cx.random() < cx.params.chance { cx.count("won", 1.0); }
        }'''
    """)
    frame = greenroom.study(tmp_path / "study.toml", out=tmp_path / "out")
    key = "agents.a.params.chance"
    wins = frame.pivot(index="seed", columns=key, values="win")
    findings = frame.attrs["study"]
    assert (len(findings["summary"]), len(findings["comparisons"])) == (5, 4)
    for row in findings["summary"]:
        expected = stats.binomtest(int(wins[row["keys"][key]].sum()), 30).proportion_ci(method="wilson")
        assert [row["ci_low"], row["ci_high"]] == close(list(expected))
    for row in findings["comparisons"]:
        differences = wins[row["keys"][key]] - wins[0.5]
        gains, losses = int((differences > 0).sum()), int((differences < 0).sum())
        assert (row["test"], row["t"]) == ("mcnemar", None)
        assert row["p"] == close(stats.binomtest(gains, gains + losses).pvalue)
        scores = [score_of_paired_difference(row[end], gains, losses, 30) for end in ("ci_low", "ci_high")]
        assert scores == pytest.approx(stats.norm.ppf([0.975, 0.025]), rel=1e-5)


def assert_fit(row, x, y):
    fit = stats.linregress(x, y)
    expected = [fit.slope, fit.stderr, fit.intercept, fit.intercept_stderr, fit.rvalue**2, fit.pvalue]
    assert [
        row[name] for name in ("slope", "slope_se", "intercept", "intercept_se", "r_squared", "p")
    ] == close(expected)


def test_regressions_agree_with_scipy(studied):
    frame, folder = studied
    rows = table(folder, "regressions.csv")
    assert len(rows) == 6
    for row in rows:
        runs = frame[frame.condition == row["condition"]].dropna(subset=[row["metric"]])
        assert_fit(row, runs[COUNT], runs[row["metric"]])
        if len(runs) == 27:
            slopes = [
                stats.linregress(own[COUNT], own[row["metric"]]).slope for _, own in runs.groupby("seed")
            ]
            test = stats.ttest_1samp(slopes, 0)
            by_seed = [row[f"by_seed_{name}"] for name in ("p", "ci_low", "ci_high")]
            assert by_seed == close([test.pvalue, *test.confidence_interval()])


def test_a_sampled_key_is_regressed_on_by_the_means_of_its_points(tmp_path):
    (tmp_path / "study.toml").write_text("""
        seeds = 2
        outcomes = ["ticks.attack"]
        set."world.duration" = "20s"
        [sample]
        size = 8
        "agents.red.weights.attack" = { from = 0.0, to = 1.0 }
        "agents.red.skill" = ["novice", "expert"]
    """)
    frame = greenroom.study(tmp_path / "study.toml", out=tmp_path / "out")
    means = frame.groupby("agents.red.weights.attack")["ticks.attack"].mean()
    assert [int(weight * 8) for weight in means.index] == list(range(8))
    (row,) = table(tmp_path / "out", "regressions.csv")
    assert_fit(row, means.index, means)


def test_odd_names_come_back_as_they_were_and_figures_stay_well_formed(tmp_path):
    names = ["=1+1", "'quoted", "NA", "007", "<b>&\\u0001"]
    conditions = "\n".join(f'[conditions."{name}"]' for name in names)
    (tmp_path / "study.toml").write_text(
        f'seeds = 2\nset."world.duration" = "1s"\noutcomes = ["absent"]\n{conditions}'
    )
    with pytest.warns(UserWarning, match="`absent` never appears"):
        frame = greenroom.study(tmp_path / "study.toml", out=tmp_path / "out")
    assert list(frame.condition.unique()) == [*names[:4], "<b>&\x01"]
    assert "<b>&" in "".join(ElementTree.parse(tmp_path / "out/figure-1.svg").getroot().itertext())


def test_bad_input_raises_before_anything_is_played(tmp_path):
    with pytest.raises(greenroom.InputError, match="did you mean `duration`"):
        greenroom.study("coverage", set={"world.duraton": "1s"}, out=tmp_path / "out")
    with pytest.raises(greenroom.InputError, match="client"):
        greenroom.study("coverage", tasks=2, out=tmp_path / "out")
    assert not list(tmp_path.iterdir())


ROLE = """import greenroom, importlib, pathlib, sys
class Mine(greenroom.Role):
    def finish(self, cx):
        {load}
        with open("diary.txt", "a") as diary:
            print(cx.tick, file=diary)
        cx.count("x", helper.AMOUNT)
Mine().serve()
"""


@pytest.mark.parametrize(
    ("load", "file"),
    [
        ("import helper", "lab/helper.py"),
        ("from pack import helper", "lab/pack/helper.py"),
        ("helper = importlib.import_module('hel' + 'per')", "lab/helper.py"),
        (
            "sys.path.append(str(pathlib.Path(__file__).parent.parent / 'lib')); import helper",
            "lib/helper.py",
        ),
        # Only the role itself can tell where this one is, as with a package that pip installed.
        ("sys.path.append(sys.modules['os'].environ['ELSEWHERE']); import helper", "far/away/helper.py"),
    ],
)
def test_a_change_to_a_module_that_a_role_loads_is_refused(load, file, tmp_path, monkeypatch):
    module = tmp_path / file
    module.parent.mkdir(parents=True)
    module.write_text("AMOUNT = 1")
    (tmp_path / "lab").mkdir(exist_ok=True)
    monkeypatch.chdir(tmp_path / "lab")
    monkeypatch.setenv("ELSEWHERE", str(tmp_path / "far/away"))
    (tmp_path / "lab/role.py").write_text(ROLE.format(load=load))
    (tmp_path / "lab/study.toml").write_text("""
        seeds = 1
        outcomes = ["x"]
        set.world.duration = "200ms"
        set.agents.mine = { role = "process", command = ["python3", "role.py"], timeout = "1m" }
    """)
    assert list(greenroom.study("study.toml", trust=True).x) == [1]
    (tmp_path / "lab/analysis.py").write_text("import helper")
    with pytest.warns(UserWarning, match="no variance"):
        assert list(greenroom.study("study.toml", trust=True, seeds=2).x) == [1, 1]

    module.write_text("AMOUNT = 100")
    with pytest.raises(greenroom.InputError, match="helper.py` has changed"):
        greenroom.study("study.toml", trust=True, seeds=3)


@pytest.mark.parametrize("change", ["edit", "add", "remove"])
def test_a_change_to_data_that_only_the_running_role_can_name_is_refused(change, tmp_path, monkeypatch):
    data = tmp_path / "far/away"
    data.mkdir(parents=True)
    (data / "first").write_text("1")
    (tmp_path / "lab").mkdir()
    monkeypatch.chdir(tmp_path / "lab")
    monkeypatch.setenv("ELSEWHERE", str(data))
    (tmp_path / "lab/role.py").write_text("""import greenroom, os, pathlib
class Mine(greenroom.Role):
    def finish(self, cx):
        cx.count("x", sum(int(file.read_text()) for file in pathlib.Path(os.environ["ELSEWHERE"]).iterdir()))
Mine().serve()
""")
    (tmp_path / "lab/study.toml").write_text("""
        seeds = 1
        outcomes = ["x"]
        set.world.duration = "200ms"
        set.agents.mine = { role = "process", command = ["python3", "role.py"], timeout = "1m" }
    """)
    assert list(greenroom.study("study.toml", trust=True).x) == [1]

    changed = data / ("second" if change == "add" else "first")
    if change == "remove":
        changed.unlink()
    else:
        changed.write_text("100")
    with pytest.raises(greenroom.GreenroomError, match=f"{changed.name}`.*ignore_files"):
        greenroom.study("study.toml", trust=True, seeds=2)
