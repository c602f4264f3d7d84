"""The alert rules and the dashboard in packaging/."""

import json
import re
import subprocess

from support.program import REPOSITORY, TIMEOUT_SECONDS
from support.prometheus import Prometheus
from support.records import MINUTE, now, promise, reading
from support.waiting import wait_for

ALERTS = REPOSITORY / "packaging/prometheus/alerts.yml"
ALERT_CASES = REPOSITORY / "tests/end_to_end/fixtures/alerts_test.yml"
DASHBOARD = REPOSITORY / "packaging/grafana/dashboard.json"


def test_each_alert_fires_for_an_ill_agent_only_and_is_in_the_manual():
    for arguments in (["check", "rules", ALERTS], ["test", "rules", ALERT_CASES]):
        subprocess.run(["promtool", *arguments], check=True, timeout=TIMEOUT_SECONDS)
    names = set(re.findall(r"alert: (\w+)", ALERTS.read_text()))
    assert names == set(re.findall(r'alertname="(\w+)"', ALERT_CASES.read_text()))
    assert names == set(re.findall(r"`(Tidemark\w+)`",
                                   (REPOSITORY / "docs/monitoring.md").read_text()))


def panel_expressions():
    for panel in json.loads(DASHBOARD.read_text())["panels"]:
        for target in panel["targets"]:
            yield (target["expr"].replace("$job", "tidemark").replace("$instance", ".*")
                   .replace("$__rate_interval", "1m"))


def test_prometheus_finds_all_that_the_alerts_and_panels_ask_for(start_agent, make_collector,
                                                                 tmp_path):
    # Some metrics exist only with a fleet query, a broker, or results that fill the disk.
    broker = make_collector().url.replace("http:", "mqtt:").removesuffix("/ingest")
    agent = start_agent("--group-by", "none", "--window", "1s", "--late-delay", "0",
                        "--mqtt", broker, "--mqtt-topic", "#", "--upstream", make_collector().url)
    selectors = set(re.findall(r"\b(?:(?:tidemark|process)_\w+|up(?=\{))(?:\{.*?\})?",
                               ALERTS.read_text()))
    assert len(selectors) > 15

    def has_data(expression):
        agent.upload([reading(now() - MINUTE), promise(now())])
        return prometheus.query(expression)

    with Prometheus(tmp_path / "prometheus", agent) as prometheus:
        prometheus.start().wait_until_ready()
        for expression in [*selectors, *panel_expressions()]:
            wait_for(lambda: has_data(expression), f"data for {expression}")
