"""The example Gamebots client."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

BOT = Path(__file__).parents[2] / "examples" / "gamebots" / "ctf_bot.py"


@pytest.mark.parametrize("level", ["bastion", "meadow", "warren", "terraces", "frontier"])
def test_the_example_bot_captures_a_flag_against_idle_opponents(tmp_path, level):
    flags = "serve -q --json --port 0 --bot-port 0 --viz-port 0 --lock-step --deadline 5m --wait-for 3"
    keys = f"agents.red.count=0 agents.blue.count=0 world.map={level} world.duration=3m"
    command = [os.environ.get("GREENROOM_BIN", "greenroom"), *flags.split(), f"--out={tmp_path}"]
    with subprocess.Popen(
        command + [f"--set={key}" for key in keys.split()], stdout=subprocess.PIPE
    ) as server:
        try:
            port = json.loads(server.stdout.readline())["bots"].split(":")[1]
            idlers = [socket.create_connection(("127.0.0.1", port), timeout=120) for _ in range(2)]
            # Idle ones that sent nothing at all would be turned away.
            idle = (
                "import sys\nfor line in sys.stdin:\n    line.startswith('END') and print('DONE', flush=True)"
            )
            clients = [subprocess.Popen([sys.executable, "-I", BOT, "--port", port])]
            for number, idler in enumerate(idlers):
                idler.sendall(f"INIT {{Name idler{number}}} {{Team 1}}\r\n".encode())
                idler.setblocking(True)
                clients.append(subprocess.Popen([sys.executable, "-c", idle], stdin=idler, stdout=idler))
                idler.close()
            assert server.wait(300) == 0 and [client.wait(60) for client in clients][0] == 0
        finally:
            server.kill()
    summary = json.loads((tmp_path / "run.json").read_text())
    assert summary["metrics"]["score.red"] >= 1 and summary["repeats_from"] == "clients"
