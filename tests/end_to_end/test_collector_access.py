"""TLS, credentials, proxies and compression on the way to a collector."""

import socket
from pathlib import Path

import pytest

from support.agent import agent_flags
from support.authority import Authority
from support.program import TIMEOUT_SECONDS, run
from support.proxy import Proxy
from support.records import closed_windows, counts, reading, reasons
from support.waiting import wait_for

DEVICES = [f"d{index}" for index in range(1000)]


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path / "ours")


@pytest.fixture
def secure_collector(collector, authority):
    collector.use_tls(authority.server_context(authority.issue("collector")))
    return collector


@pytest.fixture
def secret_file(tmp_path):
    def write(content):
        (tmp_path / "secret").write_bytes(content.encode())
        return tmp_path / "secret"

    return write


def check_delivery(agent, collector):
    agent.upload(closed_windows(DEVICES))
    assert counts(collector.wait_for_records(len(DEVICES))) == dict.fromkeys(DEVICES, 1)


def trouble_of(agent):
    agent.upload(closed_windows(["d0"]))
    return wait_for(lambda: agent.status()["results"]["trouble"], "delivery to fail")


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_https_with_a_private_authority(start_agent, secure_collector, authority, host):
    agent = start_agent("--upstream", secure_collector.url.replace("127.0.0.1", host),
                        "--upstream-ca", authority.cert, "--upstream-batch", "64KiB")
    check_delivery(agent, secure_collector)
    assert len({post.client_port for post in secure_collector.posts}) == 1


def test_the_systems_authorities_are_the_default(start_agent, secure_collector, authority):
    doubting = start_agent("--upstream", secure_collector.url)
    assert "certificate cannot be trusted" in trouble_of(doubting)
    doubting.stop()
    assert not secure_collector.posts
    start_agent("--upstream", secure_collector.url,
                environment={"SSL_CERT_FILE": str(authority.cert)})
    assert counts(secure_collector.wait_for_records(1)) == {"d0": 1}


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_a_certificate_for_another_host_is_refused(start_agent, collector, authority, host):
    collector.use_tls(authority.server_context(authority.issue("other", "DNS:other.example")))
    agent = start_agent("--upstream", collector.url.replace("127.0.0.1", host),
                        "--upstream-ca", authority.cert)
    assert "mismatch" in trouble_of(agent)
    assert not collector.posts


def test_a_renewed_client_certificate_needs_no_restart(start_agent, collector, authority, tmp_path):
    collector.use_tls(authority.server_context(authority.issue("collector"), True))
    wrong, right = Authority(tmp_path / "theirs").issue("edge"), authority.issue("edge")
    agent = start_agent("--upstream", collector.url, "--upstream-ca", authority.cert,
                        "--upstream-cert", wrong.cert, "--upstream-key", wrong.key)
    trouble_of(agent)
    assert not collector.posts
    right.cert.replace(wrong.cert)
    right.key.replace(wrong.key)
    assert counts(collector.wait_for_records(1)) == {"d0": 1}


def test_a_handshake_that_hangs_does_not_hold_up_a_stop(start_agent):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(TIMEOUT_SECONDS)
        agent = start_agent("--upstream", f"https://127.0.0.1:{silent.getsockname()[1]}")
        agent.upload(closed_windows(["d0"]))
        with silent.accept()[0]:
            assert counts(agent.finish()) == {"d0": 1}


@pytest.mark.parametrize("content, name, value", [
    ("edge:p:ss wörd\n", "Authorization", "Basic ZWRnZTpwOnNzIHfDtnJk"),
    ("\ufeff# For the collector\r\n\r\n abc== \r\n", "Authorization", "Bearer abc=="),
    ("Token abc", "Authorization", "Token abc"),
    ("Token edge:abc", "Authorization", "Token edge:abc"),
    ("X-User: edge\nX-Api-Key: abc\n", "X-Api-Key", "abc"),
])
def test_credentials_and_headers(start_agent, collector, secret_file, content, name, value):
    agent = start_agent("--upstream", collector.url, "--upstream-header", "X-Site: a, b",
                        "--upstream-header", "content-type:application/json",
                        "--upstream-credentials-file", secret_file(content))
    check_delivery(agent, collector)
    headers = collector.posts[0].headers
    assert (headers[name], headers["X-Site"]) == (value, "a, b")
    assert headers.get_all("Content-Type") == ["application/json"]


def test_a_renewed_token_needs_no_restart(start_agent, collector, secret_file):
    collector.answer = lambda post: 200 if post.headers["Authorization"] == "Bearer new" else 401
    agent = start_agent("--upstream", collector.url,
                        "--upstream-credentials-file", secret_file("old"))
    assert "401" in trouble_of(agent)
    secret_file("new")
    assert counts(collector.wait_for_records(1)) == {"d0": 1}


def test_secrets_show_nowhere_though_the_collector_quotes_them(start_agent, collector, secret_file):
    collector.answer = 403
    collector.reply_body = lambda post: " ".join(
        ["no:", post.path, post.headers["X-Api-Key"], post.headers["Authorization"][7:],
         post.path.partition("=")[2]]).encode()
    agent = start_agent("--upstream", collector.url + "/hush1?password=hush2",
                        "--upstream-header", "X-Api-Key: hush3",
                        "--upstream-credentials-file", secret_file("hush4"))
    assert trouble_of(agent) == "status 403: no: *** *** *** ***"
    assert collector.posts[0].path == "/ingest/hush1?password=hush2"
    assert "hush" not in Path(f"/proc/{agent.process.pid}/cmdline").read_text()
    agent.stop()
    assert "hush" not in agent.log()


@pytest.mark.parametrize("is_same_server, flags, expected", [
    (True, (), "Bearer abc"),
    (False, (), None),
    (False, ("--side-output-header", "Authorization: own"), "own"),
])
def test_credentials_go_only_to_their_server(start_agent, collector, absent_collector, secret_file,
                                             is_same_server, flags, expected):
    upstream = collector if is_same_server else absent_collector
    agent = start_agent("--upstream", upstream.url, "--side-output", collector.url + "/side",
                        "--upstream-credentials-file", secret_file("abc"), *flags)
    agent.upload([reading(0), "broken"])
    assert reasons(collector.wait_for_records(1)) == ["invalid"]
    assert collector.posts[0].headers["Authorization"] == expected


@pytest.mark.parametrize("compression", ["gzip", "zstd"])
def test_compression(start_agent, collector, compression):
    agent = start_agent("--upstream", collector.url, "--upstream-compression", compression)
    check_delivery(agent, collector)
    assert {post.headers["Content-Encoding"] for post in collector.posts} == {compression}
    assert sum(len(post.body) for post in collector.posts) < 20 * len(DEVICES)


@pytest.mark.parametrize("method", ["POST", "CONNECT"])
def test_a_proxy_with_a_password(start_agent, collector, authority, secret_file, tmp_path, method):
    flags = ()
    if method == "CONNECT":
        collector.use_tls(authority.server_context(authority.issue("collector")))
        flags = ("--upstream-ca", authority.cert)
    with Proxy(tmp_path / "proxy") as proxy:
        proxy.start()
        agent = start_agent("--upstream", collector.url, *flags,
                            "--upstream-proxy", f"http://127.0.0.1:{proxy.port}",
                            "--upstream-proxy-credentials-file", secret_file("gateway:wrong"))
        trouble_of(agent)
        assert not collector.posts
        secret_file("gateway:sesame")
        assert counts(collector.wait_for_records(1)) == {"d0": 1}
        assert f"{method} " in proxy.log()
    assert "Proxy-Authorization" not in collector.posts[0].headers


def test_a_refusal_is_heard_though_the_body_was_not_taken(start_agent):
    with socket.create_server(("127.0.0.1", 0)) as hasty:
        hasty.settimeout(TIMEOUT_SECONDS)
        agent = start_agent("--upstream", f"http://127.0.0.1:{hasty.getsockname()[1]}",
                            "--upstream-batch", "16MiB")
        agent.upload(closed_windows(f"{index:0500}" for index in range(10_000)))
        with hasty.accept()[0] as connection:
            connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            connection.recv(1)
            connection.sendall(b"HTTP/1.1 100 Continue\r\n\r\nHTTP/1.0 401 No\r\n\r\nwho?")
        trouble = wait_for(lambda: agent.status()["results"]["trouble"], "delivery to fail")
    assert trouble == "status 401: who?"


def test_a_redirect_is_not_followed(start_agent, collector, make_collector):
    other = make_collector()
    other.come_up()
    collector.answer, collector.reply_headers = 307, {"Location": other.url}
    assert "307" in trouble_of(start_agent("--upstream", collector.url))
    collector.wait_for_posts(2)
    assert not other.posts


@pytest.mark.parametrize("flags, words", [
    (("--upstream", "https://edge:hush@127.0.0.1:1/"), "credentials go in a file"),
    (("--upstream", "htps://127.0.0.1:1/hush"), "expected a URL"),
    (("--side-output", "https://edge:hush@127.0.0.1:1/"), "--side-output: credentials"),
    (("--upstream-proxy", "http://edge:hush@127.0.0.1:1"), "credentials go in a file"),
    (("--upstream-header", "Bearer hush"), "Name: value"),
    (("--upstream-header", "A: hush\r\nB: c"), "one line"),
    (("--upstream-header", "Content-Length: 1"), "the agent's to set"),
    (("--upstream-compression", "brotli"), "none, gzip or zstd"),
    (("--upstream-credentials-file", "FILE"), "one token"),
    (("--upstream-credentials-file", "/dev/null"), "no credentials"),
    (("--upstream-ca", "FILE"), "as PEM certificates"),
    (("--upstream-ca", ""), "the path is empty"),
    (("--upstream-cert", "missing.pem"), "missing.pem as a PEM certificate: No such file"),
    (("--upstream-key", "FILE"), "needs --upstream-cert"),
    (("--upstream", "http://127.0.0.1:1/", "--upstream-ca", "FILE"), "https://127.0.0.1:1"),
    (("--upstream", "-", "--upstream-compression", "gzip"), "needs a URL"),
])
def test_wrong_flags_are_named_and_quote_no_secret(tmp_path, secret_file, flags, words):
    flags = [secret_file("hush\nhush\n") if flag == "FILE" else flag for flag in flags]
    message = run(*agent_flags(tmp_path / "state", "--upstream", "https://127.0.0.1:1/", *flags),
                  status=2).stderr
    assert words in message and "hush" not in message
