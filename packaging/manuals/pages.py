"""docs/flags.md and the man page, line by line."""

import re
import textwrap
from collections.abc import Iterator

from commands import Command, Flag, by_group

MAN_ENDING = r""".SH SIGNALS
.TP
.B SIGHUP
Reads the tokens, the certificates and the lookup table again.
.TP
.BR SIGTERM ", " SIGINT
Stores all that was accepted, and stops. Open windows go on at the next start.
.SH EXIT STATUS
0 when done, 1 on a failure, and 2 for wrong flags or configuration.
.SH FILES
.TP
.I /etc/default/tidemark
The flags of the systemd service, in TIDEMARK_FLAGS.
.TP
.I /var/lib/tidemark
Its state folder.
.SH SEE ALSO
The manual, in
.I share/doc/tidemark
under the same prefix as the program."""


def help_of(flag: Flag) -> str:
    may_repeat = flag.repeated and "repeated" not in flag.help
    return flag.help + ("; may be repeated" if may_repeat else "")


def row(*cells: str) -> str:
    return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"


def prose(text: str) -> str:
    """As Markdown, with flags and variables as code."""
    return re.sub(r"--[a-z-]+|\$[\w/]+", r"`\g<0>`", re.sub(r"[*<\[\\]", r"\\\g<0>", text))


def markdown(commands: list[Command]) -> Iterator[str]:
    yield "<!-- Made by packaging/manuals/generate.py. To change it, change the flags' help. -->"
    yield "# Flags\n"
    yield "Each flag, but for those under Options, is also a key of a [file](configuration.md)."
    for command in commands:
        own, shared = command.split_flags(commands[0])
        yield f"\n## {command.title}\n\n`{command.usage}`\n"
        yield textwrap.fill(prose(" ".join([command.description, *command.notes])), 100,
                            break_on_hyphens=False)
        terms = {argument.name: argument.help for argument in command.arguments}
        if terms := terms | command.definitions:
            yield "\n" + row("Argument" if command.name else "Command", "Meaning")
            yield row("---", "---")
            yield from (row(f"`{term}`", prose(text)) for term, text in terms.items())
        for group, flags in by_group(own).items():
            yield f"\n### {prose(group)}\n"
            yield from (row("Flag", "Default", "Meaning"), row("---", "---", "---"))
            for flag in flags:
                default = prose(flag.default) if " " in flag.default else f"`{flag.default}`"
                yield row("`" + f"{flag.name} {flag.value}".strip() + "`",
                          default if flag.default else "", prose(help_of(flag)))
        if shared:
            names = ", ".join(f"`{flag.name}`" for flag in shared)
            yield "\n" + textwrap.fill(f"As for the agent: {names}.", 100, break_on_hyphens=False)


def roff(text: str) -> str:
    """As one line that holds no request."""
    for plain, escaped in ("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ('"', r"\(dq"), ("\n", " "):
        text = text.replace(plain, escaped)
    return r"\&" + text


def man(commands: list[Command]) -> Iterator[str]:
    yield f'.TH TIDEMARK 1 "" "tidemark {commands[0].version}"\n.nh\n.ad l'
    yield ".SH NAME\ntidemark \\- aggregate telemetry in event-time windows\n.SH SYNOPSIS"
    yield "\n.br\n".join(roff(command.usage) for command in commands)
    for command in commands:
        own, shared = command.split_flags(commands[0])
        yield ".SH " + (command.title.upper() if command.name else "DESCRIPTION")
        yield from (".PP\n" + roff(text) for text in (command.description, *command.notes))
        terms = {argument.name: argument.help for argument in command.arguments}
        for term, text in (terms | command.definitions).items():
            yield f".TP\n\\fB{roff(term)}\\fR\n{roff(text)}"
        if shared:
            yield ".PP\n" + roff(f"As for the agent: {', '.join(flag.name for flag in shared)}.")
        for group, flags in by_group(own).items():
            yield f'.SS "{roff(group)}"'
            for flag in flags:
                yield f".TP\n\\fB{roff(flag.name)}\\fR \\fI{roff(flag.value)}\\fR"
                yield roff(help_of(flag) + (f". Default: {flag.default}." if flag.default else "."))
    yield MAN_ENDING
