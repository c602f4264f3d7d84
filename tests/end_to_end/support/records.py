"""Builds input and sums up output. Times in arguments and summaries are seconds after T0."""

import json
import time
from collections import Counter, defaultdict

T0 = 1_704_067_200_000  # 2024-01-01T00:00:00Z
MINUTE, HOUR, DAY = 60, 3600, 86400


def epoch_ms(seconds):
    return T0 + round(seconds * 1000)


def now():
    return time.time() - T0 / 1000


def arriving(record, at):
    return record if at is None else {**record, "received_at": epoch_ms(at)}


def reading(seconds, value=1, device="d", at=None, **fields):
    """A record of the series `temp`. In a replay it arrives `at` that time."""
    record = {"device_id": device, "ts": epoch_ms(seconds), "name": "temp", "value": value}
    return arriving({**record, **fields}, at)


def promise(seconds, device="d", at=None):
    return arriving({"device_id": device, "watermark": epoch_ms(seconds)}, at)


def tick(at):
    """Moves the clock of a replay, and no watermark that matters."""
    return promise(0, device="bystander", at=at)


def closed_windows(devices):
    """Records that make one pane for each device, in one upload."""
    return [record for device in devices
            for record in (reading(0, device=device), promise(MINUTE, device))]


def encode(body):
    """Bytes and text stay as they are; a record, or each item of a list, becomes a line."""
    if isinstance(body, bytes):
        return body
    if isinstance(body, str):
        return body.encode()
    items = [body] if isinstance(body, dict) else body
    return b"".join(encode(item if isinstance(item, (str, bytes)) else json.dumps(item)) + b"\n"
                    for item in items)


def parse(output):
    """Reads JSON lines strictly: UTF-8, and no NaN or Infinity."""
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    text = output.decode() if isinstance(output, bytes) else output
    assert not text or text.endswith("\n"), "the last line is cut"
    return [json.loads(line, parse_constant=refuse) for line in text.split("\n")[:-1]]


def windows(records):
    return [record for record in records if record["type"] == "window"]


def sides(records):
    return [record for record in records if record["type"] == "side"]


def reasons(records):
    return [record["reason"] for record in sides(records)]


def panes(records, device="d"):
    """(start, pane, timing, sum) of a device's panes, by window and then in the order sent."""
    found = [((pane["start"] - T0) / 1000, pane["pane"], pane["timing"], pane["sum"])
             for pane in windows(records) if pane["device"] == device]
    return sorted(found, key=lambda pane: pane[0])


def last_panes(records):
    """The highest pane of each window in each source and generation."""
    return list({(pane["source"], pane["generation"], pane["device"], pane["name"], pane["start"]):
                 pane for pane in sorted(windows(records), key=lambda pane: pane["pane"])}.values())


def counts(records):
    """How many readings each device has, as a consumer would add them up."""
    total = Counter()
    for pane in last_panes(records):
        total[pane["device"]] += pane["count"]
    return dict(total)


def finals(records):
    """The final values of each window of a single generation, in the form of `group_by`."""
    last = last_panes(records)
    assert len({pane["generation"] for pane in last}) <= 1
    return {(pane["device"], pane["name"], pane["start"]):
            tuple(pane[field] for field in ("count", "sum", "min", "max", "mean")) for pane in last}


def group_by(readings, window_seconds=MINUTE):
    """The plain GROUP BY of records with whole values, whose sums are exact in any order."""
    groups = defaultdict(list)
    for record in readings:
        start = record["ts"] - record["ts"] % (window_seconds * 1000)
        groups[record["device_id"], record["name"], start].append(record["value"])
    return {key: (len(values), sum(values), min(values), max(values), sum(values) / len(values))
            for key, values in groups.items()}
