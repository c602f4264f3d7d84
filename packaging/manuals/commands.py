"""The commands and their flags, as the program itself describes them."""

import json
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass

# In a footer, such as "  tidemark replay FILE...   Run the same engine over files".
DEFINITION = re.compile(r"^  (\S.*?)  +(\S.*)$", re.MULTILINE)


@dataclass(frozen=True)
class Flag:
    name: str  # With no dashes, it names the arguments.
    group: str
    value: str  # Such as "URL|FILE|drop". Empty for a switch.
    help: str
    default: str
    repeated: bool

    def offers(self, choice: str) -> bool:
        return choice in self.value.split("|")

    @property
    def words(self) -> list[str]:
        """The values that are typed as they stand."""
        return [choice for choice in self.value.split("|") if re.fullmatch(r"[a-z]\w*", choice)]


@dataclass(frozen=True)
class Command:
    name: str  # Empty for the agent.
    version: str
    description: str
    flags: list[Flag]
    arguments: list[Flag]
    definitions: dict[str, str]  # Of the agent's commands, or of a command's actions.
    notes: list[str]

    @property
    def usage(self) -> str:
        arguments = ["FILE..." if argument.name == "FILE" else f"[{argument.name}]"
                     for argument in self.arguments]
        return " ".join([self.title, "[FLAGS]", *arguments])

    @property
    def title(self) -> str:
        return f"tidemark {self.name}".strip()

    @property
    def takes_files(self) -> bool:
        return any(argument.name == "FILE" for argument in self.arguments)

    @property
    def words(self) -> dict[str, str]:
        """The commands or actions that may follow, each with its summary."""
        return {term.removeprefix("tidemark ").split()[0]: summary
                for term, summary in self.definitions.items()}

    def split_flags(self, agent: "Command") -> tuple[list[Flag], list[Flag]]:
        """Its own flags, and those that the agent's part of a manual has described."""
        shared = [flag for flag in self.flags if self is not agent and flag in agent.flags]
        return [flag for flag in self.flags if flag not in shared], shared


def by_group(flags: Iterable[Flag]) -> dict[str, list[Flag]]:
    groups: dict[str, list[Flag]] = {}
    for flag in flags:
        groups.setdefault(flag.group, []).append(flag)
    return groups


def read_command(program: list[str], name: str) -> Command:
    described = json.loads(subprocess.check_output([*program, *name.split(), "--help-json"]))
    flags = [Flag(**flag) for flag in described["flags"]]
    footer = described["footer"]
    return Command(
        name, described["version"], described["description"],
        flags=[flag for flag in flags if flag.name.startswith("--")],
        arguments=[flag for flag in flags if not flag.name.startswith("--")],
        definitions=dict(DEFINITION.findall(footer)),
        notes=[part for part in footer.split("\n\n") if part and not DEFINITION.search(part)])


def read_commands(program: list[str]) -> list[Command]:
    """The agent comes first."""
    agent = read_command(program, "")
    return [agent, *(read_command(program, name) for name in agent.words)]
