"""TLS and client certificates on the listeners."""

import json
import shutil
import ssl
import subprocess

import pytest

from support.agent import agent_flags
from support.authority import Authority
from support.program import run
from support.records import counts, encode, reading
from support.sdks import run_sdk
from support.tls import serving, trusting
from support.waiting import wait_for
from support.wire import Connection, bearer, request


@pytest.fixture
def authority(tmp_path):
    return Authority(tmp_path / "ours")


@pytest.fixture
def server(authority):
    return authority.issue("agent")


@pytest.fixture
def start_secure(start_agent, authority, server):
    def start(*flags):
        agent = start_agent(*serving(server), *flags)
        agent.tls = trusting(authority)
        return agent

    return start


def revoke(authority, identity):
    """The authority's certificate, followed by a revocation list."""
    folder = authority.folder
    (folder / "index").touch()
    (folder / "config").write_text(f"[ca]\ndefault_ca=own\n[own]\ndatabase={folder}/index\n"
                                   "default_md=sha256\ndefault_crl_days=1\n")
    command = ["openssl", "ca", "-config", folder / "config", "-cert", authority.cert,
               "-keyfile", authority.cert.with_suffix(".key")]
    subprocess.run([*command, "-revoke", identity.cert], check=True, capture_output=True)
    return authority.cert.read_bytes() + subprocess.check_output([*command, "-gencrl"])


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_uploads_of_any_size_over_http_and_tcp(start_secure, version):
    agent = start_secure()
    agent.tls.maximum_version = version
    sizes = [1, 70, 300, 30_000]
    with agent.connect() as connection:
        for size in sizes:
            assert connection.exchange(request([reading(0)] * size)).json["accepted"] == size
    assert [agent.send_tcp([reading(0)] * size)["accepted"] for size in sizes] == sizes
    assert counts(agent.finish()) == {"d": 2 * sum(sizes)}


def test_requests_that_share_a_record_are_each_answered(start_secure):
    with start_secure().connect() as connection:
        connection.send(request(reading(0)) * 200)
        assert [connection.reply().status for _ in range(200)] == [200] * 200


def test_curl_can_send(start_secure, authority):
    url = f"https://127.0.0.1:{start_secure().ports['http']}/v1/events"
    reply = subprocess.check_output(
        ["curl", "-sS", "--noproxy", "*", "--cacert", authority.cert, "--data-binary", "@-", url],
        input=encode(reading(0)))
    assert json.loads(reply)["accepted"] == 1


def test_close_notify_asks_for_the_receipt_too(start_secure, authority, token_file):
    agent = start_secure(*token_file("secret"))
    trust = {"NODE_EXTRA_CA_CERTS": authority.cert}
    assert run_sdk("tls_lines.js", agent, "secret", "tcp", trust)["accepted"] == 1000


def test_a_sender_without_tls_is_told_so(start_secure):
    agent = start_secure()
    agent.tls = None
    reply = agent.post(reading(0))
    assert reply.status == 400 and "TLS" in reply.json["error"]
    assert "TLS" in agent.send_tcp(reading(0))["error"]
    assert agent.finish() == []


@pytest.mark.parametrize("sent", [b"", b"\x16\x03\x01\x02\x00\x01"], ids=["silent", "cut"])
def test_a_stalled_handshake_times_out(start_secure, sent):
    with Connection(start_secure("--read-timeout", "100ms").ports["http"]) as connection:
        connection.send(sent)
        assert connection.rest() == b""


def test_only_certificates_from_the_authority_get_in(start_secure, authority, tmp_path):
    agent = start_secure("--tls-client-ca", authority.cert)
    for stranger in [Authority(tmp_path / "theirs").issue("d"), None]:
        agent.tls = trusting(authority, stranger)
        for send in (agent.post, agent.send_tcp):
            with pytest.raises(OSError):
                send(reading(0))
    agent.tls = trusting(authority, authority.issue("d"))
    agent.upload(reading(0))
    agent.send_tcp(reading(0))
    assert counts(agent.finish()) == {"d": 2}
    assert "TLS handshake with 127.0.0.1 failed" in agent.log()


def test_failing_handshakes_do_not_fill_the_log(start_secure, tmp_path):
    agent = start_secure()
    agent.tls = trusting(Authority(tmp_path / "theirs"))
    for _ in range(20):
        with pytest.raises(OSError):
            agent.post(reading(0))
    wait_for(lambda: agent.log().count("TLS handshake") >= 6, "the first failures")
    agent.stop()
    assert agent.log().count("TLS handshake") < 10


def test_with_tokens_too_a_sender_needs_both(start_secure, authority, token_file):
    agent = start_secure("--tls-client-ca", authority.cert, *token_file("secret"))
    agent.tls = trusting(authority, authority.issue("d"))
    assert agent.post(reading(0)).status == 401
    assert agent.post(reading(0), bearer("secret")).status == 200


def test_idempotency_keys_belong_to_a_name_and_outlive_a_renewal(start_secure, authority):
    agent = start_secure("--tls-client-ca", authority.cert)
    for name in ["ann", "bob", "ann"]:
        agent.tls = trusting(authority, authority.issue(name))
        agent.upload(reading(0), {"Idempotency-Key": "1"})
    assert counts(agent.finish()) == {"d": 2}


def test_sighup_changes_the_certificate_and_keeps_connections(start_secure, server, tmp_path):
    agent = start_secure()
    successor = Authority(tmp_path / "next")
    renewed = successor.issue("agent")
    with agent.connect() as http, agent.connect("tcp") as tcp:
        shutil.copy(renewed.cert, server.cert)
        assert "keeping the old certificates: --tls-key" in agent.reload()
        agent.upload(reading(0))

        shutil.copy(renewed.key, server.key)
        assert "error" not in agent.reload()
        agent.tls = trusting(successor)
        agent.upload(reading(0))
        assert http.exchange(request(reading(0))).status == 200
        tcp.send(reading(0))
        assert tcp.receipt()["accepted"] == 1


def test_a_revoked_certificate_is_cut_off_at_sighup(start_secure, authority, tmp_path):
    trusted = tmp_path / "clients.pem"
    shutil.copy(authority.cert, trusted)
    agent = start_secure("--tls-client-ca", trusted)
    stolen, honest = authority.issue("stolen"), authority.issue("honest")
    with Connection(agent.ports["tcp"], trusting(authority, stolen)) as thief, \
            Connection(agent.ports["tcp"], trusting(authority, honest)) as other:
        thief.send(reading(0))
        wait_for(lambda: agent.status()["readings"]["counted"] == 1, "the first line")
        trusted.write_bytes(revoke(authority, stolen))
        agent.reload()
        with pytest.raises(OSError):
            thief.receipt()
        other.send(reading(0))
        assert other.receipt()["accepted"] == 1
    agent.tls = trusting(authority, stolen)
    with pytest.raises(OSError):
        agent.post(reading(0))


def test_off_loopback_the_admin_port_has_tls_and_tokens_only(start_secure, authority, token_file):
    agent = start_secure("--admin", "0.0.0.0:0", "--tls-client-ca", authority.cert,
                         *token_file("secret"))
    with Connection(agent.ports["admin"], trusting(authority)) as connection:
        assert connection.exchange(request(b"", bearer("secret"), "/status", "GET")).json["ready"]


def test_client_certificates_allow_listeners_off_loopback_but_not_admin(start_secure, authority,
                                                                        server, tmp_path):
    clients = ("--tls-client-ca", authority.cert)
    assert "http 0.0.0.0" in start_secure("--http", "0.0.0.0:0", *clients).log()
    for exposed in [("--admin", "0.0.0.0:0", *clients), ("--http", "0.0.0.0:0")]:
        flags = agent_flags(tmp_path / "state", *serving(server), *exposed)
        assert "--token-file" in run(*flags, status=2).stderr


def test_wrong_files_are_refused_with_their_flag(authority, server, tmp_path):
    locked = tmp_path / "locked.key"
    subprocess.run(["openssl", "pkey", "-in", server.key, "-aes128", "-passout", "pass:word",
                    "-out", locked], check=True)
    for flags, cause in [
            (("--tls-cert", server.cert), "need each other"),
            (("--tls-client-ca", authority.cert), "needs --tls-cert"),
            ((*serving(server), "--tls-tie-devices"), "needs --tls-client-ca"),
            ((*serving(server), "--tls-cert", tmp_path / "absent"), "No such file"),
            ((*serving(server), "--tls-cert", server.key), "a certificate in PEM form"),
            ((*serving(server), "--tls-key", authority.issue("other").key), "key of --tls-cert"),
            ((*serving(server), "--tls-key", locked), "no passphrase"),
            ((*serving(server), "--tls-client-ca", server.key), "--tls-client-ca")]:
        assert cause in run(*agent_flags(tmp_path / "state", *flags), status=2).stderr


def test_a_simulated_fleet_reaches_a_guarded_agent(start_secure, authority, token_file):
    tokens = token_file("tied devices=d", "5d1c0f6e27b94a83 admin")
    agent = start_secure(*tokens)
    fleet = ["simulate", "--to", f"https://127.0.0.1:{agent.ports['http']}/v1/events", "--fast",
             "--devices", 2, "--duration", "10s", "--wrong-clocks", "0%"]
    assert "certificate" in run(*fleet, *tokens, status=1).stderr
    assert "401" in run(*fleet, "--to-ca", authority.cert, status=1).stderr
    run(*fleet, *tokens, "--to-ca", authority.cert)
    assert len(counts(agent.finish())) == 2
    assert "tied to devices" in run(*fleet, *token_file("tied devices=d"), status=2).stderr
    assert "--token-file" in run(*fleet, "--token-file", "absent", status=2).stderr
