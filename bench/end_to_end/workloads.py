"""The workloads: a shape that tidemark-load builds, and the way in which it is delivered."""

import enum
from dataclasses import dataclass

from queries import TEN_QUERIES, Query


class Transport(enum.Enum):
    HTTP = enum.auto()
    TCP = enum.auto()
    TLS = enum.auto()
    FILE = enum.auto()


@dataclass(frozen=True)
class Workload:
    name: str
    shape: str
    transport: Transport = Transport.HTTP
    queries: tuple[Query, ...] = (Query(),)
    # For a workload that is about one format, in place of the one that suits each contestant.
    upload_format: str | None = None

    @property
    def suits_peers(self) -> bool:
        return self.queries == (Query(),) and not self.upload_format


_SHAPES = "batched array envelope wide gateway shuffled single million gzip ids".split()

WORKLOADS = {
    workload.name: workload
    for workload in [
        *(Workload(shape, shape) for shape in _SHAPES),
        Workload("tcp", "batched", Transport.TCP),
        Workload("replay", "batched", Transport.FILE),
        Workload("influx", "batched", upload_format="influx-values"),
        Workload("tls", "batched", Transport.TLS),
        Workload("sliding", "history", queries=(Query(window=600),)),
        Workload("sessions", "bursts", queries=(Query(window=20, slide=20, session_gap=5),)),
        Workload("quantiles", "batched", queries=(Query(quantiles=True),)),
        Workload("distinct", "users", queries=(Query(users=True),)),
        Workload("fleet", "hot", queries=(Query(fleet=True),)),
        Workload("ten", "batched", queries=TEN_QUERIES),
    ]
}
