"""The code on docs/recipes.md."""

import re
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/recipes.md").read_text("utf-8")


def blocks(heading):
    section = PAGE.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    return re.findall(r"^```\w+\n(.*?)^```", section, re.MULTILINE | re.DOTALL)


def run(heading, **names):
    """Gives the names that the recipe has set."""
    (code,) = blocks(heading)
    exec(code, names)
    return names
