"""The workloads: a shape that tidemark-load builds, and the way in which it is delivered."""

import enum
from dataclasses import dataclass

from queries import TEN_QUERIES, Query


class Transport(enum.Enum):
    HTTP = enum.auto()
    TCP = enum.auto()
    TLS = enum.auto()
    MQTT = enum.auto()
    FILE = enum.auto()


@dataclass(frozen=True)
class Workload:
    name: str
    shape: str
    transport: Transport = Transport.HTTP
    queries: tuple[Query, ...] = (Query(),)
    # Tidemark's. Each peer gets the format that it is fastest on.
    upload_format: str = "json"
    flags: tuple[str, ...] = ()


_BATCHED = Workload("batched", "batched")
_INFLUX = Workload(
    "influx", "batched", upload_format="influx-values", flags=("--device-field=device_id",)
)
_OTHER_NAMES = (
    "--device-field=asset.urn",
    "--time-field=observed",
    "--name-field=channel",
    "--value-field=sample.amount",
)


def _shapes(names: str) -> list[Workload]:
    return [Workload(name, name) for name in names.split()]


AGAINST_PEERS = [
    _BATCHED,
    *_shapes("array envelope"),
    _INFLUX,
    Workload("tcp", "batched", Transport.TCP),
    Workload("replay", "batched", Transport.FILE),
    *_shapes("wide gateway shuffled million gzip single"),
]

AGAINST_BATCHED = [
    *_shapes("reordered escapes rfc3339 quoted broken large"),
    Workload("untuned", "untuned", flags=_OTHER_NAMES),
    _INFLUX,
    Workload("tls", "batched", Transport.TLS),
    Workload("segment", "segment"),
    # Arrays, as the publisher takes one message to a line.
    Workload("mqtt", "array", Transport.MQTT),
    Workload("mqtt-single", "single", Transport.MQTT),
    Workload("ids", "ids"),
    Workload("sliding", "history", queries=(Query(window=600),)),
    Workload("sessions", "bursts", queries=(Query(window=20, slide=20, session_gap=5),)),
    Workload("quantiles", "batched", queries=(Query(quantiles=True),)),
    Workload("distinct", "users", queries=(Query(users=True),)),
    Workload("fleet", "hot", queries=(Query(fleet=True),)),
    Workload("ten", "batched", queries=TEN_QUERIES),
]

WORKLOADS = {workload.name: workload for workload in AGAINST_PEERS + AGAINST_BATCHED}
