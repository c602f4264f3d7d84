"""Fixtures. TIDEMARK names the binary; TIDEMARK_SANITIZED=1 says that it has sanitizers."""

from contextlib import ExitStack, closing
from functools import partial
from itertools import count

import pytest

pytest.register_assert_rewrite("support")

from support.agent import Agent  # noqa: E402
from support.collector import Collector  # noqa: E402
from support.routes import ROUTES, read_through  # noqa: E402


@pytest.fixture
def make_collector():
    with ExitStack() as collectors:
        yield lambda: collectors.enter_context(closing(Collector()))


@pytest.fixture
def start_agent(tmp_path, make_collector):
    """Starts agents, all on one state folder. Any left running must exit 0 on SIGTERM.

    Asking for `make_collector` keeps every collector's port held until the agents have stopped.
    """
    numbers = count()

    def clean_up(agent):
        print(agent.log())  # Shown if the test failed.
        if not agent.ended:
            agent.stop()

    def start(*flags, state_dir=tmp_path / "state", **options):
        agent = Agent(tmp_path / f"agent-{next(numbers)}", state_dir, flags, **options)
        agents.callback(clean_up, agent)
        agent.wait_until_listening()
        return agent

    with ExitStack() as agents:
        yield start


@pytest.fixture
def token_file(tmp_path):
    """`token_file(*lines)` writes the file, again if it exists, and gives the flag for it."""
    def write(*lines):
        (tmp_path / "tokens").write_text("".join(line + "\n" for line in lines))
        return "--token-file", tmp_path / "tokens"

    return write


@pytest.fixture
def absent_collector(make_collector):
    return make_collector()


@pytest.fixture
def collector(make_collector):
    collector = make_collector()
    collector.come_up()
    return collector


@pytest.fixture(params=ROUTES)
def route(request):
    return request.param


@pytest.fixture
def read(route, start_agent):
    """`read(body, *flags)` gives an Outcome. The test runs once for each route."""
    return partial(read_through, route, start_agent)
