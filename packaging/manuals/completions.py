"""Completions for bash, zsh and fish, line by line."""

import re
from collections.abc import Iterator
from shlex import quote

from commands import Command, Flag

BASH_BEGINNING = """_tidemark() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
  local command='' flags words paths
  ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == -* ]] || command=${COMP_WORDS[1]}
  # Bash makes three words of --flag=value.
  [[ $word != = ]] || word=''
  [[ $before != = ]] || before=${COMP_WORDS[COMP_CWORD - 2]}
  case $command in"""
BASH_ENDING = """  esac
  [[ $word != -* ]] || words=$flags paths=''
  mapfile -t COMPREPLY < <(
    compgen -W "$words" -- "$word"
    [[ -z $paths ]] || compgen "$paths" -- "$word"
  )
}
complete -o filenames -F _tidemark tidemark"""


def bash(commands: list[Command]) -> Iterator[str]:
    def offer(words: list[str], files: bool, folders: bool = False) -> str:
        paths = "-f" if files else "-d" if folders else ""
        return f"words={quote(' '.join(words))} paths={quote(paths)}"

    yield BASH_BEGINNING
    for command in commands:
        yield f"    {quote(command.name)})"
        yield f"      flags={quote(' '.join(flag.name for flag in command.flags))}"
        yield "      case $before in"
        for flag in command.flags:
            if flag.value:
                values = offer(flag.words, flag.offers("FILE"), flag.offers("FOLDER"))
                yield f"        {flag.name}) {values} ;;"
        words = offer(list(command.words), command.takes_files)
        # A command comes before any flag.
        yield f"        *) {'' if command.name else '((COMP_CWORD > 1)) || '}{words} ;;"
        yield "      esac\n      ;;"
    yield BASH_ENDING


def zsh_escaped(text: str) -> str:
    return re.sub(r"[\\\[\]:]", r"\\\g<0>", text)


def zsh_flag(flag: Flag) -> str:
    name = ("*" if flag.repeated else "") + flag.name
    if not flag.value:
        return f"{name}[{zsh_escaped(flag.help)}]"
    actions = [f"compadd {' '.join(flag.words)}"] if flag.words else []
    actions += ["_files"] if flag.offers("FILE") else ["_files -/"] if flag.offers("FOLDER") else []
    action = "{" + "; ".join(actions) + "}" if actions else " "
    return f"{name}=[{zsh_escaped(flag.help)}]:{zsh_escaped(flag.value)}:{action}"


def zsh(commands: list[Command]) -> Iterator[str]:
    yield "#compdef tidemark\n\nlocal command="
    yield "if ((CURRENT > 2)) && [[ $words[2] != -* ]]; then"
    yield "  command=$words[2]\n  shift words\n  ((CURRENT--))\nfi\ncase $command in"
    for command in commands:
        specifications = [zsh_flag(flag) for flag in command.flags]
        if command.takes_files:
            specifications.append("*:file:_files")
        elif command.words:
            words = " ".join(f"{word}\\:{quote(text)}" for word, text in command.words.items())
            specifications.append(f"1::word:(({words}))")
        yield f"  {quote(command.name)})"
        yield " \\\n      ".join(["    _arguments", *map(quote, specifications)])
        yield "    ;;"
    yield "esac"


def fish_flag(flag: Flag) -> str:
    parts = [f"-l {flag.name[2:]}", f"-d {quote(flag.help)}"]
    if flag.value:
        parts.append("-rF" if flag.offers("FILE") else "-x")
    if words := ["(__fish_complete_directories)"] if flag.offers("FOLDER") else flag.words:
        parts.append(f"-a {quote(' '.join(words))}")
    return " ".join(parts)


def fish(commands: list[Command]) -> Iterator[str]:
    yield "function __tidemark_runs -a command\n    set -l words (commandline -opc)"
    yield "    set -l given (string match -rv -- '^-' $words[2] '')[1]"
    yield '    test "$given" = "$command"\nend\n\ncomplete -c tidemark -f'
    for command in commands:
        complete = f"complete -c tidemark -n '__tidemark_runs {command.name}'"
        yield from (f"{complete} {fish_flag(flag)}" for flag in command.flags)
        if command.takes_files:
            yield f"{complete} -F"
        if not command.name:
            complete = "complete -c tidemark -n 'test (count (commandline -opc)) = 1'"
        yield from (f"{complete} -a {word} -d {quote(text)}"
                    for word, text in command.words.items())
