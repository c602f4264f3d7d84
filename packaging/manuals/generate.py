"""Prints a manual or a shell's completions, made from the flags of every command."""

import argparse

import completions
import pages
from commands import read_commands

FORMATS = {"markdown": pages.markdown, "man": pages.man,
           "bash": completions.bash, "zsh": completions.zsh, "fish": completions.fish}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("format", choices=FORMATS)
    parser.add_argument("program", nargs=argparse.REMAINDER, help="tidemark, after any emulator")
    options = parser.parse_args()
    print("\n".join(FORMATS[options.format](read_commands(options.program))))


if __name__ == "__main__":
    main()
