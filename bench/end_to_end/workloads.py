"""The workloads: a shape that tidemark-load builds, and the way in which it is delivered."""

import enum
from dataclasses import dataclass


class Transport(enum.Enum):
    HTTP = enum.auto()
    TCP = enum.auto()
    FILE = enum.auto()


@dataclass(frozen=True)
class Workload:
    name: str
    shape: str
    transport: Transport = Transport.HTTP


_SHAPES = "batched array envelope wide gateway shuffled single million gzip ids".split()

WORKLOADS = {
    workload.name: workload
    for workload in [
        *(Workload(shape, shape) for shape in _SHAPES),
        Workload("tcp", "batched", Transport.TCP),
        Workload("replay", "batched", Transport.FILE),
    ]
}
