"""What a consumer makes of the results of any query. Times are seconds after T0."""

import json
from collections import defaultdict

from support.records import T0, windows


def seconds(milliseconds):
    return (milliseconds - T0) / 1000


def spans(records, aggregate="sum"):
    """(start, end, timing, aggregate) of each pane, by window and then in the order sent."""
    found = [(seconds(pane["start"]), seconds(pane["end"]), pane["timing"], pane[aggregate])
             for pane in windows(records)]
    return sorted(found, key=lambda span: span[:2])


def by_window(records):
    """Each window's records in the order sent. What a crash sent twice counts once."""
    grouped = defaultdict(list)
    for record in {json.dumps(record): record for record in records}.values():
        identity = ("type", "query", "device", "key", "name", "start", "end", "index", "ts")
        grouped[tuple(record.get(field) for field in identity)].append(
            {field: value for field, value in record.items() if field not in ("generation", "seq")})
    return dict(grouped)


def total(records, aggregate):
    """Adds up panes as their mode says."""
    result = 0
    for sent in by_window(windows(records)).values():
        counted = sent if "panes" in sent[0] else [] if sent[-1].get("retract") else sent[-1:]
        result += sum(pane[aggregate] * (-1 if pane.get("retract") else 1) for pane in counted)
    return result
