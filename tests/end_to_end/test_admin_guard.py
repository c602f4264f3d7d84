"""Who may ask the admin port."""

import socket

from support.wire import basic

EXPOSED = "--admin", "0.0.0.0:0"
FOREIGN = ["other.example", "other.example:8472", "localhost.other.example", "127.0.0.1.example",
           "other.example@localhost", f"{socket.gethostname()}.other.example", "[::1", "a b"]


def answered(agent, hosts, path="/status", headers=None):
    """Those of the hosts that get an answer. The others must get 403."""
    statuses = {host: agent.get(path, {"Host": host, **(headers or {})}).status for host in hosts}
    assert set(statuses.values()) <= {200, 403}
    return [host for host, status in statuses.items() if status == 200]


def test_an_open_port_answers_to_addresses_and_localhost_on_any_port(start_agent):
    agent = start_agent()
    own = ["127.0.0.1", "127.0.0.1:9999", "LocalHost:9999", "[::1]:8472", "192.0.2.7:8472", ""]
    for path in ("/status", "/healthz"):
        assert answered(agent, own + FOREIGN, path) == own
    assert "Host header" in agent.get("/", {"Host": "other.example"}).json["error"]


def test_an_anonymous_port_off_loopback_also_answers_to_its_hosts_name(start_agent):
    agent = start_agent(*EXPOSED, "--allow-anonymous")
    own = ["localhost", socket.gethostname() + ":8472", socket.gethostname() + ".local"]
    assert answered(agent, own + FOREIGN) == own


def test_with_a_token_any_name_will_do_and_a_browser_is_asked_for_it(start_agent, token_file):
    agent = start_agent(*EXPOSED, *token_file("secret"))
    host = "edge-1.example.com:8472"
    assert agent.get("/", {"Host": host}).status == 401
    login = basic("anyone", "secret")
    assert answered(agent, [host], headers={**login, "Origin": f"https://{host}"}) == [host]
    assert answered(agent, [host], headers={**login, "Origin": "https://other.example"}) == []


def test_every_reply_tells_a_browser_to_run_and_guess_nothing(start_agent):
    agent = start_agent()
    for path in ("/", "/status", "/nothing"):
        headers = agent.get(path).headers
        assert headers["x-content-type-options"] == "nosniff"
        assert headers["content-security-policy"].startswith("default-src 'none';")
        assert "unsafe" not in headers["content-security-policy"]
