"""`cmake --install`, the unit, and the packages made from the build under test."""

import platform
import re
import subprocess
from pathlib import Path

import pytest

from support.program import BINARY, REPOSITORY, SANITIZED, run
from support.records import encode, reading

BUILD = Path(BINARY).parent
pytestmark = pytest.mark.skipif(SANITIZED or not (BUILD / "cmake_install.cmake").exists(),
                                reason="needs the folder of a plain build")

SHARED = ["bin/tidemark", "lib/sysusers.d/tidemark.conf", "share/tidemark/clickhouse/schema.sql",
          "share/tidemark/grafana/dashboard.json", "share/tidemark/prometheus/alerts.yml",
          "share/bash-completion/completions/tidemark", "share/doc/tidemark/CHANGELOG.md",
          "share/fish/vendor_completions.d/tidemark.fish", "share/doc/tidemark/docs/install.md"]


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.decode()


def missing(root, *paths):
    return [path for path in paths if not (root / path).is_file()]


def replays_alike(*program):
    records = encode([reading(0), reading(1)])
    expected = run("replay", "-", stdin=records).stdout
    return output_of(*program, "replay", "-", input=records) == expected


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prefix")
    output_of("cmake", "--install", BUILD, "--prefix", folder)
    return folder


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    output_of(REPOSITORY / "packaging/make-packages", BUILD, folder)
    return folder


@pytest.fixture(scope="module")
def debian(packages):
    """The package's files, with its control files in DEBIAN."""
    output_of("dpkg-deb", "--raw-extract", *packages.glob("*.deb"), packages / "debian")
    return packages / "debian"


def test_cmake_installs_all_under_the_prefix(prefix):
    assert not missing(prefix, *SHARED, "share/man/man1/tidemark.1", "share/doc/tidemark/LICENSE",
                       "share/zsh/site-functions/_tidemark")
    assert replays_alike(prefix / "bin/tidemark")


def test_the_unit_is_valid_and_hardened(prefix):
    unit = prefix / "lib/systemd/system/tidemark.service"
    assert f"\nExecStart={prefix}/bin/tidemark --require-upstream " in unit.read_text()
    output_of("systemd-analyze", "verify", "--recursive-errors=no", "--man=no", unit)
    report = output_of("systemd-analyze", "security", "--offline=true", unit)
    assert float(re.search(r"Overall exposure level .*: ([\d.]+)", report)[1]) <= 1.5


def test_the_debian_package_has_its_files_and_owns_no_state(debian):
    assert not missing(debian / "usr", *SHARED, "share/man/man1/tidemark.1.gz",
                       "share/doc/tidemark/copyright", "share/zsh/vendor-completions/_tidemark")
    unit = (debian / "lib/systemd/system/tidemark.service").read_text()
    assert "\nExecStart=/usr/bin/tidemark " in unit
    assert (debian / "DEBIAN/conffiles").read_text() == "/etc/default/tidemark\n"
    assert not (debian / "var").exists()


def test_the_debian_package_depends_on_its_libraries(debian):
    depends = re.search(r"^Depends: (.*)", (debian / "DEBIAN/control").read_text(), re.MULTILINE)[1]
    assert {"libc6", "libmimalloc2.0", "libssl3", "libsystemd0", "tzdata"} <= {
        item.split()[0] for item in depends.split(", ")}


def test_the_packaged_program_is_stripped_and_hardened(debian):
    program = debian / "usr/bin/tidemark"
    headers = output_of("readelf", "--wide", "--sections", "--segments", "--dynamic", program)
    assert all(mark in headers for mark in ("BIND_NOW", "GNU_RELRO", " PIE"))
    assert not any(mark in headers for mark in (".symtab", "RPATH", "RUNPATH"))
    assert replays_alike(program)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs a build for amd64")
def test_the_program_runs_on_the_oldest_amd64():
    assert replays_alike("qemu-x86_64", "-cpu", "Opteron_G1", BINARY)


def test_the_tarball_runs_anywhere_on_its_own_libraries(packages, tmp_path):
    output_of("tar", "-xf", *packages.glob("*.tar.gz"), "-C", tmp_path, "--strip-components=1")
    assert not missing(tmp_path, *SHARED, "share/doc/tidemark/notices/libmimalloc2.0")
    loaded = dict(re.findall(r"(\S+) => (\S+)", output_of("ldd", tmp_path / "bin/tidemark")))
    needed = re.findall(r"NEEDED.*\[(.*)]", output_of("readelf", "--dynamic", BINARY))
    from_host = {name.split(".")[0] for name in needed
                 if name in loaded and not loaded[name].startswith(str(tmp_path))}
    assert from_host <= {"libc", "libm", "libgcc_s", "libstdc++", "libssl", "libcrypto",
                         "libsystemd", "libz"}
    assert replays_alike(tmp_path / "bin/tidemark")
