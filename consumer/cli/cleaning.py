"""`hanenc convert --field`'s work: a table's copy, in which only that field differs."""

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from msgspec import Struct

from consumer.cli.converting import Converted, warnings_on
from consumer.cli.destination import Destination, Refusal
from consumer.cli.judging import judge_for
from consumer.documents.decompress import too_large
from consumer.files import compression
from consumer.files.output import counted, standard_output
from consumer.files.parallel import Results
from consumer.files.source import Source
from consumer.files.tables.opening import format_by_name
from consumer.files.tables.reading import with_table, worked_batches
from consumer.files.tables.table import PARQUET, Copying, Edits, Rows, Selection, Table, Unreadable
from consumer.files.walk import File, Problem, name_of
from consumer.settings import Judging
from hanenc_core.conversion import convert_value

_ROWS_NAMED = 10


class _Cleaned(Struct):
    edits: Edits
    counts: Counter[str]
    unreadable: list[tuple[int, str]]


@dataclass(frozen=True)
class Cleaner:
    judging: Judging
    repairing: bool
    with_bom: bool
    destination: Destination
    selection: Selection
    max_lost_ratio: float

    def __call__(self, file: File, jobs: int) -> Results[Converted | None]:
        return with_table(partial(self._copy, jobs), self.selection, file)

    def _copy(self, jobs: int, source: Source, table: Table) -> Results[Converted | None]:
        file, counts, read_as = source.file, Counter[str](), None
        warnings: list[str] = []
        copying = Copying(self.with_bom, self.max_lost_ratio < 1)
        with self._output(source, table, warnings) as output, table.writer(output, copying) as write:
            for batch, cleaned, size in worked_batches(self._clean, table, jobs):
                write(batch.edited(cleaned.edits))
                for number, detail in cleaned.unreadable[: max(_ROWS_NAMED - counts["unreadable"], 0)]:
                    yield Problem(file.path, f"copied as it is: {detail}", number), 0
                counts += cleaned.counts
                read_as = batch.rows.read_as
                yield None, size
            warnings += table.warnings() + warnings_on(read_as, 0) + self._warnings(counts)
        unreadable = f", {counts['unreadable']:,} unreadable" if counts["unreadable"] else ""
        remark = f"{counted(counts['all'], 'row')}, {counts['changed']:,} changed{unreadable}"
        yield Converted(name_of(file.path), warnings, bool(counts["damaged"] or table.warnings()), None, remark), 0

    def _warnings(self, counts: Counter[str]) -> list[str]:
        warnings = [f"{counted(counts['dropped'], 'row')} dropped"] if counts["dropped"] else []
        if counts["damaged"]:
            advice = "damage that can't be repaired" if self.repairing else "garbled text: try --repair"
            advice += "; --max-lost-ratio drops such rows" * (self.repairing and self.max_lost_ratio == 1)
            warnings.append(f"{counted(counts['damaged'], 'row')} with {advice}")
        return warnings

    @contextmanager
    def _output(self, source: Source, table: Table, warnings: list[str]) -> Iterator[IO[bytes]]:
        """A copy under the same name is compressed as its original is, and any other as its name says."""
        file, target = source.file, self.destination.target(source.file, False)
        if self.destination.in_place and file.size is None:
            raise Refusal("a pipe can't be converted in place; use --output")
        if target is None and sys.stdout.isatty():
            raise Refusal("a table is not written to a terminal; use --output")
        keeps_name = bool(target and target.name == Path(file.path).name)
        if target and not keeps_name and (other := format_by_name(target.name)) not in (None, table.format):
            raise Refusal(f"its copy is {table.format} too, but {target.name} names {other}")
        coding = source.compression if keeps_name else target and compression.SUFFIXES.get(target.suffix.lower())
        if coding and table.format == PARQUET:
            raise Refusal("Parquet compresses its own columns, and can't be read if it is compressed as a whole")
        with ExitStack() as stack:
            output: Any = stack.enter_context(
                self.destination.writing(file, target, warnings) if target else standard_output()
            )
            yield stack.enter_context(compression.compressing(output, coding)) if coding else output

    def _clean(self, rows: Rows) -> _Cleaned:
        model, content_type = judge_for(self.judging).model, self.selection.content_type
        done, total = _Cleaned({}, Counter(), []), 0
        for number, value, url in rows.cells:
            total += 1
            if isinstance(value, Unreadable) or len(value) > self.selection.max_bytes:
                why = value if isinstance(value, Unreadable) else too_large(self.selection.max_bytes)
                done.unreadable.append((number, why.detail))
                continue
            verdict, text = convert_value(value, rows.is_decoded, content_type, url, model, self.repairing)
            if verdict.lost_ratio > self.max_lost_ratio:
                done.edits[number] = None
                done.counts["dropped"] += 1
                continue
            if text is not None:
                done.edits[number] = text
                done.counts["changed"] += 1
            if verdict.lost_ratio if self.repairing else verdict.garbled_ratio:
                done.counts["damaged"] += 1
        done.counts.update(all=total, unreadable=len(done.unreadable))
        return done
