"""The project's Markdown pages, taken apart."""

import os
import re
import textwrap
from dataclasses import dataclass

from support.program import REPOSITORY

FENCE = re.compile(r"^( *)```(.*)\n((?s:.*?))^\1```$", re.MULTILINE)
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)


@dataclass
class Block:
    """A fenced block. Its marks are the words after the language, which no renderer shows."""

    language: str
    marks: list[str]
    text: str
    section: str
    output: "Block | None" = None

    @property
    def file(self):
        return next((mark[5:] for mark in self.marks if mark.startswith("file=")), None)

    @property
    def commands(self):
        return self.text.replace("\\\n", " ").strip().splitlines()

    def is_output_of(self, earlier):
        return (earlier.language == "sh" and earlier.section == self.section and
                self.language in ("text", "json") and not self.file and "sample" not in self.marks)


class Page:
    def __init__(self, path):
        self.path = path
        self.name = os.path.relpath(path, REPOSITORY)
        text = path.read_text()
        self.prose = FENCE.sub("", text)
        self.blocks = []
        for fence in FENCE.finditer(text):
            language, *marks = fence[2].split() or [""]
            section = HEADING.findall(FENCE.sub("", text[:fence.start()]))[-1]
            block = Block(language, marks, textwrap.dedent(fence[3]), section)
            if self.blocks and block.is_output_of(self.blocks[-1]):
                self.blocks[-1].output = block
            self.blocks.append(block)

    @property
    def scripts(self):
        return [block for block in self.blocks if block.language == "sh" and not block.file]

    @property
    def code_spans(self):
        return re.findall(r"`([^`]+)`", self.prose)

    @property
    def links(self):
        return re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`]+`", "", self.prose))

    @property
    def anchors(self):
        """As GitHub makes them."""
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
                for heading in HEADING.findall(self.prose)}


PAGES = [Page(path) for folder in (REPOSITORY, REPOSITORY / "docs")
         for path in sorted(folder.glob("*.md"))]
