"""Parquet, through pyarrow. A copy keeps the schema, its metadata and each column's compression."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count, pairwise, repeat
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from consumer.files.source import Source
from consumer.files.tables.parquet_metadata import with_index_column, without_enum
from consumer.files.tables.table import BATCH_BYTES, PARQUET, Batch, Copying, Edits, Rows, Selection, no_such_field
from hanenc_core.arrow import BYTES_TYPES, TEXT_TYPES

_MOST_ROWS = 1024  # in a batch; the stored size understates a column of repeats
_ROW_GROUP_BYTES = 32 << 20
_CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4", "LZO": "ZSTD"}  # as the writer names them; it has no LZO

type Path = tuple[str, ...]


class Parquet:
    format = PARQUET

    def __init__(self, source: Source, selection: Selection) -> None:
        if source.compression or source.file.size is None:
            raise OSError("Parquet is read from its end, so it can't be piped or compressed as a whole")
        self._selection, self._size, self._is_copied = selection, source.file.size, False
        self._ids: range | None = None
        with _plain_faults():
            metadata = pq.read_metadata(source.stream)
            # Spark's old timestamps count microseconds. As nanoseconds, the year 9999 would overflow.
            unit = "ns" if b"ARROW:schema" in (metadata.metadata or {}) else "us"
            self._file = pq.ParquetFile(
                source.stream,
                metadata=metadata,
                buffer_size=BATCH_BYTES,
                pre_buffer=False,
                coerce_int96_timestamp_unit=unit,
            )
            self._types = dict(_leaves(self._file.schema_arrow))

    def warnings(self) -> list[str]:
        return []

    def fields(self) -> list[str]:
        return [".".join(path) for path in self._types]

    def batches(self) -> Iterator[Batch]:
        path, url_field = self._path(self._selection.field), self._selection.url_field
        has_urls = url_field or self._types.get(("url",)) in TEXT_TYPES
        url_path = self._path(url_field or "url") if has_urls else None
        columns = None if self._is_copied else list({path[0], (url_path or path)[0]})
        metadata, first = self._file.metadata, 1
        with _plain_faults():
            for group in range(metadata.num_row_groups):
                about = metadata.row_group(group)
                size = min(about.num_rows * BATCH_BYTES // (about.total_byte_size + 1) + 1, _MOST_ROWS)
                for batch in self._file.iter_batches(size, [group], columns, use_threads=False):
                    if self._ids:
                        ids = pa.array(self._ids[first - 1 :][: len(batch)], pa.int64())
                        batch = batch.append_column("", ids)
                    urls = (
                        [url.decode("utf-8", "replace") or None for url in _values(batch, url_path)]
                        if url_path
                        else None
                    )
                    cells = list(zip(count(first), _values(batch, path), urls or repeat(None)))
                    position = self._size * (first + len(batch) - 1) // metadata.num_rows
                    yield Batch(
                        Rows(cells, self._types[path] in TEXT_TYPES), partial(_edited, batch, path, first), position
                    )
                    first += len(batch)

    @contextmanager
    def writer(self, output: IO[bytes], copying: Copying) -> Iterator[Callable[[pa.RecordBatch], None]]:
        self._is_copied = True
        metadata, schema, path = self._file.metadata, self._file.schema_arrow, self._path(self._selection.field)
        schema = pa.schema([without_enum(field, path) for field in schema], schema.metadata)
        with_ids, ids = with_index_column(schema)
        if copying.may_drop_rows and ids and len(ids) == metadata.num_rows:
            schema, self._ids = with_ids, ids
        columns = [
            metadata.row_group(0).column(at) for at in range(metadata.num_columns * bool(metadata.num_row_groups))
        ]
        codecs = {column.path_in_schema: _CODECS.get(column.compression, column.compression) for column in columns}
        held: list[pa.RecordBatch] = []
        size = 0

        def write(batch: pa.RecordBatch | None) -> None:
            nonlocal size
            if batch is not None:
                held.append(pa.RecordBatch.from_arrays(batch.columns, schema=schema))
                size += batch.get_total_buffer_size()
            if held and (batch is None or size >= _ROW_GROUP_BYTES):
                writer.write_table(pa.Table.from_batches(held, schema))
                held.clear()
                size = 0

        with (
            _plain_faults(),
            pq.ParquetWriter(
                output,
                schema,
                compression=codecs if len({*codecs.values()}) > 1 else next(iter(codecs.values()), "SNAPPY"),
                use_deprecated_int96_timestamps=any(column.physical_type == "INT96" for column in columns),
            ) as writer,
        ):
            yield write
            write(None)

    def _path(self, name: str) -> Path:
        paths = [path for path in self._types if ".".join(path) == name]
        if not paths:
            raise no_such_field(name, self.fields())
        path = min(paths, key=len)
        if self._types[path] not in TEXT_TYPES + BYTES_TYPES:
            raise OSError(f"the field {name!r} holds {self._types[path]}, not strings or bytes")
        return path


@contextmanager
def _plain_faults() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, KeyError) as error:
        raise OSError(f"it can't be used as Parquet: {error}") from None


def _leaves(fields: pa.Schema | pa.StructType, above: Path = ()) -> Iterator[tuple[Path, pa.DataType]]:
    for field in fields:
        if pa.types.is_struct(field.type):
            yield from _leaves(field.type, (*above, field.name))
        else:
            yield (*above, field.name), field.type.value_type if pa.types.is_dictionary(field.type) else field.type


def _column(batch: pa.RecordBatch, path: Path) -> pa.Array:
    column = batch[path[0]]
    for name in path[1:]:
        column = column.flatten()[column.type.get_field_index(name)]
    return column


def _values(batch: pa.RecordBatch, path: Path) -> list[bytes]:
    """As bytes, since a writer may have put anything into a string."""
    return [value or b"" for value in _column(batch, path).cast(pa.large_binary()).to_pylist()]


def _edited(batch: pa.RecordBatch, path: Path, first_number: int, edits: Edits) -> pa.RecordBatch:
    if any(text is not None for text in edits.values()):
        old = _column(batch, path)
        values = old.cast(pa.large_binary()).to_pylist()
        for number, text in edits.items():
            values[number - first_number] = text and text.encode()
        is_coded = pa.types.is_dictionary(old.type)
        new = pa.array(values, pa.large_binary()).cast(old.type.value_type if is_coded else old.type, safe=False)
        new = new.dictionary_encode().cast(old.type) if is_coded else new
        place = batch.schema.get_field_index(path[0])
        batch = batch.set_column(place, batch.schema.field(place), _replaced(batch[place], path[1:], new))
    if None in edits.values():
        # Slices work on every type, which filters don't.
        cuts = [-1, *(number - first_number for number, text in edits.items() if text is None), len(batch)]
        batch = pa.concat_batches([batch[start + 1 : end] for start, end in pairwise(cuts)])
    return batch


def _replaced(column: pa.Array, path: Path, new: pa.Array) -> pa.Array:
    if not path:
        return new
    members = [
        _replaced(column.field(at), path[1:], new) if field.name == path[0] else column.field(at)
        for at, field in enumerate(column.type)
    ]
    return pa.StructArray.from_arrays(members, fields=list(column.type), mask=column.is_null())
