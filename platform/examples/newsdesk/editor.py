"""Posts a reporter at each base, and publishes each event once, with the first name that comes."""

from itertools import cycle

from greenroom import Context, Json, Role

SAME_EVENT_SECONDS = 30


class Editor(Role):
    def start(self, cx: Context) -> None:
        self.latest: dict[str, Json] = {}
        for reporter, base in zip(cx.offering("reporter"), cycle(cx.world["watch"])):
            cx.send(reporter, "assign", {"assignment": {"watch": base}})

    def on_report(self, cx: Context, report: Json, sender: str) -> None:
        story = self.latest.get(report["subject"])
        if (
            story is not None
            and story["kind"] == report["kind"]
            and sender not in story["reporters"]
            and cx.time - story["at"] <= SAME_EVENT_SECONDS
        ):
            story["player"] = story["player"] or report["player"]
            story["reporters"].append(sender)
            story["status"] = "confirmed"
        else:
            story = {**report, "id": cx.next_number(), "at": cx.time, "reporters": [sender]}
            self.latest[report["subject"]] = story
        cx.publish(story)


Editor().serve()
