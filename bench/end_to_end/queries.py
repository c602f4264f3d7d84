"""The queries that Tidemark runs, for its configuration and for the check of its results."""

import dataclasses
import json
from dataclasses import dataclass


@dataclass(frozen=True)
class Query:
    name: str = "default"
    # In seconds. For sessions, both are the period of the bursts.
    window: int = 10
    slide: int = 10
    session_gap: int | None = None
    fleet: bool = False
    quantiles: bool = False
    users: bool = False

    def load_flag(self) -> str:
        return f"--query={json.dumps(dataclasses.asdict(self))}"

    def table(self) -> str:
        aggregates = "count,sum,min,max" + ",p50,p99" * self.quantiles
        keys = {"aggregate": aggregates + ",distinct(user)" * self.users}
        if self.session_gap:
            keys["session-gap"] = f"{self.session_gap}s"
        else:
            keys["window"] = f"{self.window}s"
        if self.slide != self.window:
            keys["slide"] = f"{self.slide}s"
        if self.fleet:
            # The check would otherwise wait a minute for the last revisions.
            keys |= {"group-by": "none", "late-delay": "1s"}
        return f"[query.{self.name}]\n" + "".join(f'{key} = "{keys[key]}"\n' for key in keys)


TEN_QUERIES = (
    *(Query(f"tumbling{size}", size, size) for size in (10, 20, 30, 40, 60, 120)),
    Query("sliding", 60, 30),
    Query("quantiles", 60, 60, quantiles=True),
    Query("fleet10", fleet=True),
    Query("fleet60", 60, 60, fleet=True),
)
