"""--token-file on HTTP, TCP and the admin port."""

import gzip
import json
from pathlib import Path

import pytest

from support.agent import agent_flags
from support.program import run
from support.records import counts, encode, reading
from support.wire import basic, bearer, head, request

TOKEN = "k7Qw/2+Zr9xT4mVb8LpA=="
OTHER = "0b1d5c3e9a7f4862"
IN_URL = "k7Qw%2F2%2BZr9xT4mVb8LpA%3D%3D"


def test_a_token_may_come_in_any_usual_place(start_agent, token_file):
    agent = start_agent(*token_file(TOKEN, "ann:pass:word"))
    headers = [bearer(TOKEN), {"authorization": f"bEARER   {TOKEN}"}, basic(TOKEN, ""),
               basic("anyone", TOKEN), basic("ann", "pass:word"),
               {"Authorization": f"Token {TOKEN}"}, {"Authorization": "Token ann:pass:word"}]
    queries = [f"token={IN_URL}", f"u=anyone&p={IN_URL}", "u=ann&p=pass:word"]
    for header in headers:
        agent.upload(reading(0), header)
    for query in queries:
        agent.upload(reading(0), target=f"/v1/events?{query}")
    assert counts(agent.finish()) == {"d": len(headers) + len(queries)}


def test_a_missing_or_wrong_token_gets_401_and_nothing_is_kept(start_agent, token_file):
    agent = start_agent(*token_file("# a comment", "", TOKEN, "ann:password"))
    for header in [{}, bearer(""), bearer(TOKEN[:-1]), bearer(TOKEN + "x"), bearer(TOKEN.lower()),
                   bearer("# a comment"), basic("", ""), basic("ann", ""), basic("bob", "password"),
                   {"Authorization": TOKEN}, {"Authorization": "Basic ===="},
                   {"Authorization": f"Digest {TOKEN}"}]:
        reply = agent.post(reading(0), header)
        assert reply.status == 401 and "www-authenticate" in reply.headers, header
    assert agent.post(reading(0), target="/v1/events?token=%zz").status == 401
    assert agent.finish() == []


def test_the_token_is_checked_before_the_body_and_never_in_a_trailer(start_agent, token_file):
    agent = start_agent(*token_file(TOKEN))
    with agent.connect() as connection:
        header = head({"Content-Length": 10_000, "Expect": "100-continue"})
        assert connection.exchange(header).status == 401
    with agent.connect() as connection:
        trailer = f"0\r\nAuthorization: Bearer {TOKEN}\r\n\r\n".encode()
        assert connection.exchange(head({"Transfer-Encoding": "chunked"}) + trailer).status == 401


def test_each_request_on_a_connection_needs_its_own_token(start_agent, token_file):
    with start_agent(*token_file(TOKEN)).connect() as connection:
        assert connection.exchange(request(reading(0), bearer(TOKEN))).status == 200
        assert connection.exchange(request(reading(0))).status == 401


def test_a_tcp_connection_opens_with_its_token(start_agent, token_file):
    agent = start_agent(*token_file(TOKEN))
    spaced = '\ufeff\r\n { "token" : "%s" }\r\n' % TOKEN.replace("/", "\\/")
    assert agent.send_tcp([{"token": TOKEN}, *[reading(0)] * 1000])["accepted"] == 1000
    assert agent.send_tcp(encode(spaced) + encode(reading(0)))["accepted"] == 1
    assert agent.send_tcp(json.dumps({"token": TOKEN}))["accepted"] == 0
    with agent.connect("tcp") as connection:
        for byte in encode([{"token": TOKEN}, reading(0)]):
            connection.send(bytes([byte]))
            agent.get("/healthz")  # A round trip lets the agent read this byte alone.
        assert connection.receipt()["accepted"] == 1
    assert counts(agent.finish()) == {"d": 1002}


def test_a_tcp_connection_that_opens_otherwise_is_told_why(start_agent, token_file):
    agent = start_agent(*token_file(TOKEN))
    for first in [{"token": "wrong"}, {"token": ""}, reading(0), reading(0, token=TOKEN), TOKEN,
                  '{"token":"' + "x" * 100_000]:
        assert "token" in agent.send_tcp([first, *[reading(0)] * 1000])["error"]
    assert "token" in agent.send_tcp("")["error"]
    assert agent.finish() == []


def test_a_tcp_connection_may_not_wait_for_ever_to_open(start_agent, token_file):
    with start_agent(*token_file(TOKEN), "--read-timeout", "100ms").connect("tcp") as connection:
        assert "must open with" in json.loads(connection.rest())["error"]


def test_an_opening_line_that_was_not_asked_for_goes_nowhere(start_agent):
    agent = start_agent()
    assert agent.send_tcp([{"token": TOKEN}, reading(0)])["set_aside"] == 0
    assert TOKEN not in json.dumps(agent.finish())


def test_an_opening_line_that_comes_again_is_set_aside_without_its_token(start_agent, token_file):
    agent = start_agent(*token_file(TOKEN))
    assert agent.send_tcp([{"token": TOKEN}, reading(0), {"token": TOKEN}])["set_aside"] == 1
    [side] = [record for record in agent.finish() if record["type"] == "side"]
    assert json.loads(side["raw"]) == {"token": "*" * len(TOKEN)}


def test_idempotency_keys_belong_to_their_token(start_agent, token_file):
    agent = start_agent(*token_file(TOKEN, OTHER))
    for header in [bearer(TOKEN), bearer(OTHER), basic("anyone", TOKEN)]:
        agent.upload(reading(0), {**header, "Idempotency-Key": "1"})
    assert counts(agent.finish()) == {"d": 2}


def test_sighup_reloads_tokens_and_keeps_connections(start_agent, token_file):
    agent = start_agent(*token_file(TOKEN))
    with agent.connect() as http, agent.connect("tcp") as tcp:
        tcp.send([{"token": TOKEN}, reading(0)])
        assert http.exchange(request(reading(0), bearer(TOKEN))).status == 200
        token_file(TOKEN, OTHER)
        agent.reload()
        assert http.exchange(request(reading(0), bearer(OTHER))).status == 200
        tcp.send(reading(0))
        assert tcp.receipt()["accepted"] == 2


@pytest.mark.parametrize("is_quiet", [False, True])
def test_a_withdrawn_token_ends_its_open_connections_too(start_agent, token_file, is_quiet):
    agent = start_agent(*token_file(TOKEN))
    with agent.connect("tcp") as tcp:
        tcp.send([{"token": TOKEN}, "oops"])
        agent.wait_for_output(1)
        token_file(OTHER)
        agent.reload()
        if not is_quiet:
            tcp.send(reading(0))
        assert "withdrawn" in json.loads(tcp.rest())["error"]
    assert agent.post(reading(0), bearer(TOKEN)).status == 401
    assert counts(agent.finish()) == {}


def test_a_bad_file_keeps_the_old_tokens(start_agent, token_file):
    flag, path = token_file(TOKEN)
    agent = start_agent(flag, path)
    for spoil, cause in [(lambda: token_file(OTHER, f"Bearer {OTHER}"), "line 2"),
                         (token_file, "no token"), (path.unlink, "No such file")]:
        spoil()
        logged = agent.reload()
        assert "keeping the old tokens" in logged and cause in logged and OTHER not in logged
        agent.upload(reading(0), bearer(TOKEN))
        assert agent.post(reading(0), bearer(OTHER)).status == 401


@pytest.mark.parametrize("saved", [
    f"\ufeff{TOKEN}\r\n\r\n".encode(), f"{TOKEN}\r\n".encode("utf-16"),
    gzip.compress(TOKEN.encode(), mtime=0), f"  # Ours\n\t{TOKEN}  # The boiler\n".encode()],
    ids=["mark and CRLF", "UTF-16", "gzip", "comments"])
def test_a_token_file_as_people_save_it(start_agent, tmp_path, saved):
    (tmp_path / "tokens").write_bytes(saved)
    agent = start_agent("--token-file", tmp_path / "tokens")
    assert agent.upload(reading(0), bearer(TOKEN))["accepted"] == 1


@pytest.mark.parametrize("line, cause", [
    ("Our tokens", "begin a comment with #"), ("Token", "heading"), (f"Bearer {TOKEN}", "Bearer"),
    (f"{TOKEN},d1", "comma"), (f"{TOKEN} devices=", "no device"),
    (f"{TOKEN} devices=a,,b", "empty id"), (f'{TOKEN} devices="a', "quote"),
    (f"{OTHER} devices=a", "earlier line"), (TOKEN * 50, "longer than")])
def test_a_doubtful_line_is_refused_and_not_quoted(tmp_path, token_file, line, cause):
    message = run(*agent_flags(tmp_path / "state", *token_file(OTHER, line)), status=2).stderr
    assert "line 2" in message and cause in message
    assert TOKEN not in message and OTHER not in message


def test_secrets_reach_no_log_reply_status_or_file(start_agent, token_file):
    agent = start_agent(*token_file(OTHER))
    seen = [agent.post("oops", bearer(OTHER)), agent.post(reading(0), bearer(OTHER + "x")),
            agent.post(reading(0), {"Idempotency-Key": "1"}, f"/v1/events?token={OTHER}"),
            agent.post(reading(0), target=f"/nowhere?token={OTHER}"),
            agent.send_tcp([{"token": OTHER}, "oops"]), agent.send_tcp({"token": OTHER + "x"}),
            agent.send_tcp(f'{{"token":"{OTHER}"'), agent.reload(), agent.status(),
            Path(f"/proc/{agent.process.pid}/cmdline").read_bytes(), agent.finish(), agent.log()]
    seen += [path.read_bytes() for path in agent.state_dir.iterdir()]
    assert OTHER not in repr(seen)


def test_the_admin_port_is_open_on_loopback(start_agent, token_file):
    assert start_agent(*token_file(TOKEN)).get("/status").status == 200


def test_off_loopback_the_admin_port_needs_a_token_except_for_probes(start_agent, token_file):
    agent = start_agent(*token_file(TOKEN, "tied devices=d"), "--admin", "0.0.0.0:0")

    def statuses():
        return [agent.get("/status", header).status
                for header in ({}, bearer("tied"), bearer(TOKEN), bearer(OTHER))]

    assert [agent.get(path).status for path in ("/healthz", "/readyz")] == [200, 200]
    assert statuses() == [401, 403, 200, 401]
    token_file(TOKEN, "tied devices=d", f"{OTHER} admin")
    agent.reload()
    assert statuses() == [401, 403, 403, 200]


def test_allow_anonymous_does_not_turn_tokens_off(start_agent, token_file):
    assert start_agent(*token_file(TOKEN), "--allow-anonymous").post(reading(0)).status == 401


def test_an_empty_path_does_not_turn_tokens_off(tmp_path):
    assert "--token-file" in run(*agent_flags(tmp_path, "--token-file", ""), status=2).stderr


@pytest.mark.parametrize("exists", [False, True], ids=["new", "made beforehand"])
def test_the_state_folder_is_private(start_agent, tmp_path, exists):
    if exists:
        (tmp_path / "state").mkdir()
        (tmp_path / "state").chmod(0o755)
    agent = start_agent()
    agent.upload(reading(0))
    agent.stop()
    paths = [agent.state_dir, *agent.state_dir.iterdir()]
    assert {path.stat().st_mode & 0o077 for path in paths} == {0}


def test_a_shared_folder_is_left_as_it_is_with_a_warning(start_agent, tmp_path):
    (tmp_path / "state").mkdir()
    (tmp_path / "state").chmod(0o755)
    (tmp_path / "state/notes.txt").touch()
    agent = start_agent()
    assert "chmod 700" in agent.log() and agent.state_dir.stat().st_mode & 0o777 == 0o755
