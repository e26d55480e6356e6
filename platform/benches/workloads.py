"""The societies and markets that `peers.py` measures at two sizes.

Each function writes any files that it needs into a folder, and gives `greenroom`'s arguments.
"""

from collections.abc import Callable
from pathlib import Path

Workload = Callable[[int, Path], list[str]]

COINS = """
fn rulebook() {
    #{
        title: "Coins", sides: ["red"], armed: false,
        objects: [#{ kind: "coin", count: COUNT }],
        verbs: #{ polish: #{ reach: 2 } },
        objectives: [#{ goal: "use", verb: "polish", object: "coin", state: "home" }],
    }
}
fn tick(field) {
    for deed in field.deeds { field.set_state(deed.target, "bright"); }
}
"""


def run(society: str, keys: dict[str, object]) -> list[str]:
    return ["run", society, "-q", "--json", *(f"--set={key}={value}" for key, value in keys.items())]


def write(folder: Path, name: str, lines: list[str]) -> str:
    (folder / name).write_text("\n".join(lines))
    return str(folder / name)


def players(count: int, _: Path) -> list[str]:
    sides: dict[str, object] = {"agents.red.count": count // 2, "agents.blue.count": count // 2}
    return run("newsroom", {"world.duration": "1m", **sides})


def reporters(count: int, _: Path) -> list[str]:
    return run("newsroom", {"world.duration": "1m", "agents.reporters.count": count})


def confirmation(count: int, folder: Path) -> list[str]:
    return [*reporters(count, folder), "--set=agents.editor.verification=confirmation"]


def objects(count: int, folder: Path) -> list[str]:
    """Four players polish coins, of which each is an objective."""
    write(folder, f"coins-{count}.rhai", [COINS.replace("COUNT", str(count))])
    lines = [
        f"world = {{ game = 'coins-{count}.rhai', map = 'bastion', duration = '1m' }}",
        "agents.red = { role = 'participant', side = 'red', count = 4 }",
    ]
    return run(write(folder, f"coins-{count}.toml", lines), {})


def chain(count: int, folder: Path) -> list[str]:
    """A team in which each role needs what the one before it gives."""
    lines = [f"request = {{ inputs = ['c0'], outputs = ['c{count}'] }}", "concepts.c0 = []"]
    for link in range(count):
        lines += [
            f"concepts.c{link + 1} = []",
            f"roles.r{link} = {{ inputs = ['c{link}'], outputs = ['c{link + 1}'] }}",
            f"providers.p{link} = {{ role = 'r{link}' }}",
        ]
    return ["team", write(folder, f"chain-{count}.toml", lines), "--json"]


def places(count: int, folder: Path) -> list[str]:
    """An adventure in a ring of places, each with a thing."""
    lines = [
        "world.duration = '1m'",
        "agents.pip = { role = 'character', side = 'red' }",
        "[adventure]",
        "title = 'Ring'",
        "start = 'p0'",
        "goal = { t0 = 'lit' }",
        "rules = [{ do = 'light t0', set = { t0 = 'lit' }, text = 'It is lit.' }]",
    ]
    for place in range(count):
        exits = f"{{ east = 'p{(place + 1) % count}', west = 'p{(place - 1) % count}' }}"
        lines += [
            f"places.p{place} = {{ name = 'place {place}', text = 'A place.', exits = {exits} }}",
            f"things.t{place} = {{ text = 'A thing.', place = 'p{(place + count // 2) % count}' }}",
        ]
    return run(write(folder, f"ring-{count}.toml", lines), {})


def city(extract: Path, minutes: float) -> list[str]:
    """`town` with 1,000 participants, 200 reporters and an incident each second."""
    counts = {"pumps": 215, "ladders": 215, "medics": 215, "police": 355, "reporters": 200}
    keys: dict[str, object] = {"world.map": extract, "world.duration": f"{minutes * 60:g}s"}
    keys |= {f"world.rules.kinds.{kind}.every": "3s" for kind in ["fire", "crash", "affray"]}
    keys |= {f"agents.{group}.count": count for group, count in counts.items()}
    return run("town", keys)
