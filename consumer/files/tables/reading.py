"""Works through one table's rows on several cores."""

from collections.abc import Callable, Iterator
from operator import attrgetter

from consumer.files.parallel import Results
from consumer.files.source import FAULTS, Source, cause_of
from consumer.files.tables.opening import format_of, is_marker, open_table
from consumer.files.tables.table import Batch, Rows, Selection, Table
from consumer.files.walk import File, PassedOver, Problem
from consumer.files.workers import in_order


def map_rows[T](work: Callable[[Rows], T], selection: Selection, file: File, jobs: int) -> Results[T]:
    """What `work` makes of each batch, and last, why the rest could not be read."""

    def results(source: Source, table: Table) -> Results[T]:
        return ((result, size) for _, result, size in worked_batches(work, table, jobs))

    return with_table(results, selection, file)


def with_table[T](results: Callable[[Source, Table], Results[T]], selection: Selection, file: File) -> Results[T]:
    done = 0
    try:
        with Source(file) as source:
            if is_marker(source):
                return
            if not file.is_given and not format_of(source):
                yield PassedOver(file.path, "it is not known to be a table"), file.size or 0
                return
            for result, size in results(source, open_table(source, selection)):
                done += size
                yield result, size
    except FAULTS as error:
        yield Problem(file.path, cause_of(error)), max((file.size or 0) - done, 0)


def worked_batches[T](work: Callable[[Rows], T], table: Table, jobs: int) -> Iterator[tuple[Batch, T, int]]:
    """Each batch, its result, and how many more of the file's bytes are done."""
    done = 0
    for batch, result in in_order(work, table.batches(), jobs, attrgetter("rows")):
        yield batch, result, batch.position - done
        done = batch.position
