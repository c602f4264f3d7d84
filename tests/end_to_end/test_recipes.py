"""Runs each recipe of docs/recipes.md as the page has it."""

import json
import re
from datetime import datetime, timezone

import pytest

from support.program import REPOSITORY, run
from support.records import parse

RECIPES = dict(section.split("\n", 1)
               for section in (REPOSITORY / "docs/recipes.md").read_text().split("\n## ")[1:])


def cell(record, field):
    value = record.get(field, "")
    if field in ("start", "end") and value:
        return f"{datetime.fromtimestamp(value / 1000, timezone.utc):%Y-%m-%d %H:%M}"
    if isinstance(value, dict):
        return f"`{json.dumps(value, separators=(',', ':'))}`"
    return value if isinstance(value, str) else json.dumps(value)


@pytest.mark.parametrize("recipe", RECIPES.values(), ids=RECIPES)
def test_the_page_shows_what_happens(tmp_path, monkeypatch, recipe):
    monkeypatch.chdir(tmp_path)
    blocks = dict(re.findall(r"```(\w+)[^\n]*\n(.*?)```", recipe, re.DOTALL))
    (tmp_path / "recipe.toml").write_text(blocks["toml"])
    for name in re.findall(r'lookup = "(.*)"', blocks["toml"]):
        (tmp_path / name).write_text(blocks["csv"])
    output = run("replay", "--config", "recipe.toml", "-", stdin=blocks["json"].encode()).stdout

    fields, _, *rows = ([text.strip() for text in line.split("|")[1:-1]]
                        for line in recipe.splitlines() if line.startswith("|"))
    found = [[cell(record, field) for field in fields] for record in parse(output)]
    assert sorted(found) == sorted(rows)
