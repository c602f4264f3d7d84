"""The manual's commands, output, links and flags are real. CONTRIBUTING.md has the rules."""

import re
from collections import Counter

import pytest

from support.manual import PAGES, Page
from support.program import REPOSITORY, run
from support.sdks import MODULES
from support.terminal import Terminal
from support.waiting import wait_for

# A block with a command that begins so is not run.
NOT_RUN = {
    "./dev ": "it installs packages, and runs these tests",
    "TIDEMARK_FIRST_SEED=": "it takes many minutes",
    "sudo ": "it needs root, and changes the host",
    "systemctl ": "it needs the installed service",
}
# Commands in any other language would go untested.
LANGUAGES = {"sh", "text", "json", "toml", "csv", "sql", "js", "yaml", "ini"}
# What the manual writes for a value that differs between runs, and what stands for it.
PLACEHOLDERS = {r"\.\.\.": ".*", r"edge-1": r"[\w.-]+", "9f2c41d7": "[0-9a-f]{8}",
                r"\d{13,}": r"\d{13,}", " +": " +"}
ANY_NUMBER = {r"\d+(?:[.,]\d+)*": r"\d+(?:[.,]\d+)*"}


def excuses(block):
    commands = re.split(r"[\n|;&(] *", block.text)
    return {start for start in NOT_RUN for command in commands if command.startswith(start)}


def runnable(page):
    return [block for block in page.scripts if not excuses(block)]


def pattern_for(line, placeholders):
    pattern = ""
    for index, piece in enumerate(re.split(f"({'|'.join(placeholders)})", line)):
        pattern += re.escape(piece) if index % 2 == 0 else next(
            meaning for written, meaning in placeholders.items() if re.fullmatch(written, piece))
    return re.compile(pattern)


def missing_lines(output, printed):
    """In any order, since a client and the agent print side by side."""
    placeholders = {**PLACEHOLDERS, **(ANY_NUMBER if "varies" in output.marks else {})}
    lines = [line.strip() for line in printed.splitlines()]
    shown = Counter(line.strip() for line in output.text.splitlines() if line.strip())
    return [line for line, times in shown.items()
            if len(list(filter(pattern_for(line, placeholders).fullmatch, lines))) < times]


def follow(page, folder):
    if "require(" in page.path.read_text() and not MODULES.exists():
        pytest.skip("./dev test installs the SDKs")
    with Terminal(folder) as terminal:
        terminal.open("".join(block.text for block in runnable(page)))
        for block in page.blocks:
            if block.file:
                terminal.write(block.file, block.text)
            elif block in runnable(page):
                terminal.run(block)
                if block.output:
                    wait_for_output(terminal, block)
        terminal.finish()


def wait_for_output(terminal, block):
    def is_printed():
        missing[:] = missing_lines(block.output, terminal.printed())
        if missing and "soon" in block.output.marks:
            terminal.run(block)
        return not missing

    missing = []
    try:
        wait_for(is_printed, "the output that is shown")
    except AssertionError as error:
        raise AssertionError(f"{error}; not printed: {missing}") from None


@pytest.mark.parametrize("page", list(filter(runnable, PAGES)), ids=lambda page: page.name)
def test_the_commands_work_and_print_what_is_shown(page, tmp_path):
    follow(page, tmp_path)


@pytest.mark.parametrize("script, complaint", [
    ("tidemark replay --no-such-flag | cat", "exit status 2"),
    ("tidemark --window soon", "did not start"),
    ("echo https://collector.test/", "write each address"),
    ("echo 127.0.0.1 8471", "write each address"),
])
def test_a_wrong_command_is_noticed(tmp_path, script, complaint):
    (tmp_path / "page.md").write_text(f"# Page\n```sh\n{script}\n```\n")
    with pytest.raises(AssertionError, match=complaint):
        follow(Page(tmp_path / "page.md"), tmp_path)


def test_wrong_output_is_noticed(tmp_path):
    (tmp_path / "page.md").write_text("# Page\n```sh\n```\n```text\nedge-1 has 2\nsum ... 43\n```")
    output = Page(tmp_path / "page.md").scripts[0].output
    assert missing_lines(output, "sum of all 43\nhost has  2\n") == []
    assert missing_lines(output, "sum of all 430\nhost has 3\n") == ["edge-1 has 2", "sum ... 43"]


def test_no_block_escapes_under_another_language():
    assert not [(page.name, block.text) for page in PAGES for block in page.blocks
                if block.language not in LANGUAGES]


def test_no_excuse_is_stale():
    used = set().union(*(excuses(block) for page in PAGES for block in page.scripts))
    assert used == NOT_RUN.keys()


def test_the_readme_links_every_page():
    linked = {link.partition("#")[0] for link in Page(REPOSITORY / "README.md").links}
    assert {page.name for page in PAGES} - linked == {"README.md"}


def test_links_and_anchors_resolve():
    def resolves(page, link):
        name, _, anchor = link.partition("#")
        target = page.path.parent / name if name else page.path
        return target.exists() and (not anchor or anchor in Page(target).anchors)

    assert not [(page.name, link) for page in PAGES for link in page.links
                if "://" not in link and not resolves(page, link)]


def test_each_flag_that_is_named_exists():
    def flags_in(text):
        return set(re.findall(r"(?<![\w-])--[a-z][a-z0-9-]*", text))

    usage = run("--help").stdout
    commands = re.findall(r"^  tidemark (\w+)", usage, re.MULTILINE)
    known = flags_in(usage + "".join(run(command, "--help").stdout for command in commands))
    unknown = set()
    for page in PAGES:
        lines = [line for block in page.blocks for line in block.commands]
        ours = [span for span in page.code_spans if span.startswith("--")]
        ours += re.findall(r"(?:(?:^|[|;&] |sudo |/)tidemark |TIDEMARK_FLAGS=)([^|;\n]*)",
                           "\n".join(page.code_spans + lines), re.MULTILINE)
        unknown |= {(page.name, flag) for flag in flags_in(" ".join(ours)) - known}
    assert not unknown
