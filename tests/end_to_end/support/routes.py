"""Takes the same input through a replay, HTTP or TCP, to see how it was read."""

from dataclasses import dataclass
from typing import Optional

from support.program import replay
from support.records import last_panes, sides

ROUTES = ("replay", "http", "tcp")


@dataclass
class Outcome:
    records: list
    receipt: Optional[dict]  # A replay gives none.

    @property
    def readings(self):
        """(device, name, epoch ms, value) of each reading, as its window is a millisecond."""
        return sorted((pane["device"], pane["name"], pane["start"], pane["mean"])
                      for pane in last_panes(self.records) for _ in range(pane["count"]))

    @property
    def values(self):
        """The value of each series, where each has one reading."""
        values = {name: value for _, name, _, value in self.readings}
        assert len(values) == len(self.readings)
        return values

    @property
    def set_aside(self):
        return [side["reason"] for side in sides(self.records)]


def read_through(route, start_agent, body, *flags):
    flags = ("--window", "1ms", *flags)
    if route == "replay":
        return Outcome(replay(body, *flags, status=None), None)
    agent = start_agent(*flags)
    receipt = agent.post(body).json if route == "http" else agent.send_tcp(body)
    return Outcome(agent.finish(), receipt)
