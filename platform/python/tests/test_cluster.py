"""A study on a real Dask scheduler and two workers, each a process of its own on the loopback address."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import distributed
import pytest

import greenroom
from greenroom import _cluster

FILES = {
    "study/study.toml": """
        society = "../society/society.toml"
        seeds = 8
        outcomes = ["echoes", "steps"]
        keep = ["teams", "agents"]
        vary."agents.reporters.count" = [1, 2, 3]
    """,
    "society/society.toml": """
        extends = "newsroom"
        world.duration = "30s"
        agents.counter = { role = "script", file = "counter.rhai" }
        agents.echo = { role = "process", command = ["python3", "echo.py"] }
    """,
    "society/counter.rhai": 'fn step(cx) { cx.count("steps", cx.random()); }',
    "society/helper.py": "AMOUNT = 2",
    "society/echo.py": """import greenroom, helper
class Echo(greenroom.Role):
    def step(self, cx):
        cx.count("echoes", helper.AMOUNT * cx.random.random())
Echo().serve()
""",
}


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def cluster(tmp_path):
    with contextlib.ExitStack() as stack:

        def start(name, *arguments):
            (tmp_path / name).mkdir()
            command = [sys.executable, "-m", "dask", *arguments, "--host=127.0.0.1", "--no-dashboard"]
            command += ["--dashboard-address=127.0.0.1:0"]
            environment = {**os.environ, "TMPDIR": str(tmp_path / name)}
            process = subprocess.Popen(command, cwd=tmp_path / name, env=environment, start_new_session=True)
            stack.callback(process.wait)
            stack.callback(process.kill)
            return process

        card = tmp_path / "scheduler.json"
        start("scheduler", "scheduler", "--port=0", f"--scheduler-file={card}")
        wait_for(lambda: card.exists() and card.read_text().rstrip().endswith("}"))
        address = json.loads(card.read_text())["address"]
        workers = {
            name: start(name, "worker", address, "--nthreads=1", "--no-nanny", f"--name={name}")
            for name in ("first", "second")
        }
        client = stack.enter_context(distributed.Client(address, set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield client, workers


def test_dask_gives_the_same_results_with_no_shared_files_and_a_worker_killed(cluster, tmp_path, monkeypatch):
    client, workers = cluster
    home = tmp_path / "home"
    for name, text in FILES.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    monkeypatch.chdir(home / "study")
    subprocess.run([os.environ["GREENROOM_BIN"], "new", home / "own.map"], check=True)
    keys = {"set": {"world.map": home / "own.map"}, "trust": True}
    assert (greenroom.study("study.toml", out=tmp_path / "alone", **keys).status == "ok").all()

    out = tmp_path / "spread"
    greenroom.study("study.toml", seeds=1, out=out, **keys)
    pack, merge, merged = _cluster._FileBundle.pack, _cluster._merge, []

    # The originals are out of reach from the first task to the last.
    def pack_and_hide(paths):
        bundle = pack(paths)
        home.rename(tmp_path / "away")
        return bundle

    def merge_and_bring_back(program, databases, *rest):
        merge(program, databases, *rest)
        merged.extend(databases)
        if len(merged) == 21:
            (tmp_path / "away").rename(home)

    with monkeypatch.context() as patch, ThreadPoolExecutor() as threads:
        patch.setattr(_cluster._FileBundle, "pack", pack_and_hide)
        patch.setattr(_cluster, "_merge", merge_and_bring_back)
        address = client.scheduler.address
        studying = threads.submit(greenroom.study, "study.toml", out=out, client=address, tasks=99, **keys)
        wait_for(lambda: studying.done() or (merged and list(tmp_path.glob("first/*/runs"))))
        assert not studying.done(), studying.result()
        os.killpg(workers["first"].pid, signal.SIGKILL)
        assert (len(studying.result(timeout=300)), len(merged)) == (24, 21)

    for table in ("results.csv", "teams.csv", "agents.csv"):
        assert (out / table).read_bytes() == (tmp_path / "alone" / table).read_bytes()

    (home / "society/helper.py").write_text("AMOUNT = 3")
    with pytest.raises(greenroom.InputError, match="helper.py` has changed"):
        greenroom.study("study.toml", seeds=9, out=out, client=client, **keys)


@pytest.mark.filterwarnings("ignore:.*has no variance")
def test_a_compiled_role_and_code_on_search_paths_travel_undeclared(cluster, tmp_path, monkeypatch):
    client, _ = cluster
    home = tmp_path / "home"
    files = {
        "lab/study.toml": """
            seeds = 2
            [set]
            world.duration = "1s"
            agents.compiled = { role = "process", command = ["./shell", "answer.sh", "near"] }
            agents.on_path = { role = "process", command = ["far-shell", "answer.sh", "far"] }
            agents.packaged = { role = "process", command = ["python3", "-m", "pack"] }
        """,
        "lab/answer.sh": r"""tick=0
            while read -r cue; do
                echo "{\"tick\": $tick, \"commands\": [{\"count\": {\"metric\": \"$1\"}}]}"
                tick=$((tick + 1))
            done
        """,
        "lab/pack/__init__.py": "",
        "lab/pack/__main__.py": """import greenroom, json
class Packaged(greenroom.Role):
    def finish(self, cx):
        import late
        cx.count("sum", late.AMOUNT + json.load(open("weights.json")))
Packaged().serve()
""",
        "lab/weights.json": "30",
        "library/late.py": "AMOUNT = 4",
    }
    for name, text in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text)
    (home / "bin").mkdir()
    for copy in ("lab/shell", "bin/far-shell"):
        shutil.copy("/bin/sh", home / copy)
    monkeypatch.setenv("PATH", str(home / "bin"), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(home / "library"), prepend=os.pathsep)
    monkeypatch.chdir(home / "lab")
    pack, merge = _cluster._FileBundle.pack, _cluster._merge

    def pack_and_hide(paths):
        bundle = pack(paths)
        home.rename(tmp_path / "away")
        return bundle

    def merge_and_bring_back(*arguments):
        merge(*arguments)
        (tmp_path / "away").rename(home)

    monkeypatch.setattr(_cluster._FileBundle, "pack", pack_and_hide)
    monkeypatch.setattr(_cluster, "_merge", merge_and_bring_back)
    runs = greenroom.study("study.toml", out=tmp_path / "out", client=client, tasks=1, trust=True)
    assert runs[["status", "near", "far", "sum"]].to_numpy().tolist() == [["ok", 11, 11, 34]] * 2
