"""How a run and a study show themselves in a notebook."""

from collections.abc import Iterable, Sequence
from html import escape

from greenroom._context import Json

# The metrics that a run shows, where it has them. Each side's score comes first.
_HEADLINE_METRICS = (
    "incidents.total",
    "incidents.resolved",
    "events.key",
    "coverage.stories",
    "false.stories",
    "teams.formed",
    "teams.succeeded",
)
_MAX_CONDITIONS_SHOWN = 30


def run_html(summary: Json) -> str:
    """What was played, the main metrics, any failures, and how to get at the rest."""
    metrics = summary["metrics"]
    world = summary["society"]["world"]
    names = [name for name in metrics if name.startswith("score.")] + list(_HEADLINE_METRICS)
    rows = [[name, _number(metrics[name])] for name in names if metrics.get(name)]
    heading = (
        f"A run of {world.get('game', 'a scenario')}, seed {summary['seed']}: "
        f"{len(summary['agents'])} agents, {summary['ticks'] / 10:g} s"
    )
    notes = [f"Failed: {failure['cause']}" for failure in summary["failures"]]
    notes.append(
        f"All {len(metrics)} metrics are in .metrics, and the tables in .frames, as in .frames.teams."
    )
    return _block(heading, ["Metric", "Value"], rows, notes)


def study_html(findings: Json) -> str:
    """The question, each condition's means with their intervals, and the study's notes."""
    outcomes = list(dict.fromkeys(row["metric"] for row in findings["summary"]))
    keys = list(findings["summary"][0]["keys"]) if findings["summary"] else []
    conditions: dict[tuple[str, ...], list[str]] = {}
    for row in findings["summary"]:
        condition = tuple(str(row["keys"][key]) for key in keys)
        conditions.setdefault(condition, list(condition)).append(_estimate(row))
    rows = list(conditions.values())

    runs = findings["runs"]
    notes = [f"Means with 95% intervals, of {runs['ok']} runs. This frame has a row for each run."]
    if len(rows) > _MAX_CONDITIONS_SHOWN:
        notes.append(f"These are the first {_MAX_CONDITIONS_SHOWN} of {len(rows)} conditions.")
    if findings["tables"]:
        notes.append(f"In .frames: {', '.join(findings['tables'])}.")
    heading = findings["question"] or f"The study in {findings['folder']}"
    return _block(heading, keys + outcomes, rows[:_MAX_CONDITIONS_SHOWN], notes + findings["notes"])


def _estimate(row: Json) -> str:
    if row["ci_low"] is None:
        return _number(row["mean"])
    return f"{_number(row['mean'])} ({_number(row['ci_low'])} to {_number(row['ci_high'])})"


def _number(value: float | None) -> str:
    if value is None:
        return "n/a"
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3g}"


def _block(heading: str, headings: Sequence[str], rows: Iterable[Sequence[str]], notes: Iterable[str]) -> str:
    """All text is escaped, since names and questions are the user's."""

    def cells(tag: str, texts: Sequence[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(text)}</{tag}>" for text in texts) + "</tr>"

    body = "".join(cells("td", row) for row in rows)
    table = f"<table><thead>{cells('th', headings)}</thead><tbody>{body}</tbody></table>" if body else ""
    return f"<p><b>{escape(heading)}</b></p>{table}" + "".join(f"<p>{escape(note)}</p>" for note in notes)
