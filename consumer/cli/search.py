"""`hanenc search`."""

import os
import re
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from consumer.cli.arguments import DEFAULT_INDEX, AsJson, IndexPath

if TYPE_CHECKING:
    from hanenc_core.index import Hit

NOT_FOUND, FAILED = 1, 2  # as grep's
_CONTEXT = 40


def search(
    keyword: Annotated[str, typer.Argument(help="The text to find. No character in it is special.")],
    index_path: IndexPath = DEFAULT_INDEX,
    word: Annotated[bool, typer.Option("--word", "-w", help="Only as a whole word.")] = False,
    prefix: Annotated[bool, typer.Option("--prefix", help="Only at the start of a word.")] = False,
    suffix: Annotated[bool, typer.Option("--suffix", help="Only at the end of a word.")] = False,
    ignore_case: Annotated[bool, typer.Option("--ignore-case", "-i", help="Ignore the case of letters.")] = False,
    names_only: Annotated[bool, typer.Option("--names", "-l", help="List each document once, by name.")] = False,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after so many results.")] = None,
    as_json: AsJson = False,
) -> None:
    """Find a keyword in indexed documents, whatever their encodings.

    As grep does, it exits with 1 if nothing is found, and with 2 on an error.

    Example: hanenc search --word 编码
    """
    from consumer.files.output import json_line, note, safe, standard_output, wants_colour
    from consumer.files.walk import name_of
    from hanenc_core.index import Index, Match

    match: Match = (
        "word" if word or (prefix and suffix) else "prefix" if prefix else "suffix" if suffix else "substring"
    )
    here, marks = os.fsencode(Path.cwd()) + b"/", ("\x1b[1;31m", "\x1b[0m") if wants_colour() else ("", "")
    # In an ASCII locale, what a UTF-8 terminal sends arrives undecoded.
    keyword = keyword.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")
    is_found = False
    try:
        with standard_output() as output, Index.open(index_path) as index:
            hits = index.search(keyword, match, ignore_case)
            if names_only:
                hits = (next(its_hits) for _, its_hits in groupby(hits, lambda hit: hit.entry))
            for hit in islice(hits, limit):
                is_found, entry = True, hit.entry
                name = name_of(os.fsdecode(entry.path.removeprefix(here)), entry.number)
                before, found, after = _in_context(hit)
                if as_json:
                    place = {"id": name, "url": entry.url, "encoding": entry.encoding, "line": hit.line}
                    output.write(json_line(place | {"column": hit.start + 1, "text": before + found + after}))
                elif names_only:
                    output.write(f"{safe(name)}\n".encode())
                else:
                    before, found, after = (
                        safe(re.sub(r"[\t \xa0\u3000]+", " ", part)) for part in (before, found, after)
                    )
                    output.write(f"{safe(name)}:{hit.line}: {before.lstrip()}{found.join(marks)}{after}\n".encode())
    except ValueError as error:
        note(str(error))
        raise typer.Exit(FAILED) from None
    raise typer.Exit(0 if is_found else NOT_FOUND)


def _in_context(hit: Hit) -> tuple[str, str, str]:
    """The match between its neighbours, since a page is often one long line."""
    first, last = max(hit.start - _CONTEXT, 0), hit.end + _CONTEXT
    before, after = hit.text[first : hit.start], hit.text[hit.end : last]
    return "…" * (first > 0) + before, hit.text[hit.start : hit.end], after + "…" * (last < len(hit.text))
