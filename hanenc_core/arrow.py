"""Judges and repairs a whole Arrow column in one call. It needs the `arrow` extra."""

from collections.abc import Iterator, Sequence
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from hanenc_core.encodings import BYTE_ORDER_MARK, decode_as
from hanenc_core.registry import ENCODING_NAMES, KIND_NAMES, LANGUAGE_NAMES, STAGES, STATUSES
from hanenc_core.results import ContentType
from hanenc_core.scan._compiled import Model, judge_column
from hanenc_core.text import judged_text

__all__ = ["SCHEMA", "analyze", "repair"]

_SPAN = pa.struct(
    {
        "kind": pa.string(),
        "start": pa.int64(),
        "end": pa.int64(),
        "encoding": pa.string(),
        "written": pa.string(),
        "read": pa.string(),
    }
)
SCHEMA = pa.schema(
    {
        "encoding": pa.string(),
        "confidence": pa.float64(),
        "stage": pa.string(),
        "decided_at": pa.int64(),
        "status": pa.string(),
        "language": pa.string(),
        "declared": pa.string(),
        "mislabelled": pa.bool_(),
        "spans": pa.list_(_SPAN),
        "garbled_ratio": pa.float64(),
        "size": pa.int64(),
        "lost_ratio": pa.float64(),
    }
)
"""Of the table that `analyze` gives: the fields of a `Verdict`."""

TEXT_TYPES = (pa.string(), pa.large_string(), pa.string_view(), pa.null())
BYTES_TYPES = (pa.binary(), pa.large_binary(), pa.binary_view())

_TEXT_FOR = {pa.string(): pa.string(), pa.null(): pa.string(), pa.string_view(): pa.string_view()}
_NAMES = {
    field: pa.array(names, pa.string())
    for field, names in (
        dict.fromkeys(("encoding", "declared", "written", "read"), ENCODING_NAMES)
        | {"stage": STAGES, "status": STATUSES, "language": LANGUAGE_NAMES, "kind": KIND_NAMES}
    ).items()
}
# Rows are taken this many at a time, so that copies stay small and no array of names outgrows its offsets.
_ROWS_AT_ONCE = 1 << 16


def analyze(column: Any, content_type: ContentType = None, *, url: Any = None, model: Model | None = None) -> pa.Table:
    """A table with `hanenc_core.analyze`'s verdict on each row. A null row has nulls.

    `column` holds strings or bytes, and `url` is a column of as many strings.
    """
    column = _chunked(column, TEXT_TYPES + BYTES_TYPES)
    is_decoded = _value_type(column) in TEXT_TYPES
    batches = [_verdicts(values, urls, content_type, model, is_decoded) for values, urls in _parts(column, url)]
    return pa.Table.from_batches(batches, SCHEMA)


def repair(
    column: Any,
    content_type: ContentType = None,
    *,
    url: Any = None,
    model: Model | None = None,
    verdicts: pa.Table | None = None,
) -> pa.Array | pa.ChunkedArray:
    """A column with `hanenc_core.repair`'s text for each row. Only the rows that change become Python objects.

    Give `analyze`'s table as `verdicts` if you have it, and the rows are not judged again.
    """
    is_array, column = isinstance(column, pa.Array), _chunked(column, TEXT_TYPES + BYTES_TYPES)
    if verdicts is not None and len(verdicts) != len(column):
        raise ValueError(f"there are {len(verdicts)} verdicts for {len(column)} rows")
    is_decoded, parts, done = _value_type(column) in TEXT_TYPES, [], 0
    for values, urls in _parts(column, url):
        if verdicts is None:
            found = _verdicts(values, urls, content_type, model, is_decoded)
        else:
            found = verdicts.slice(done, len(values)).combine_chunks().to_batches()[0]
        parts.append(_repaired(values, urls, found, content_type, model, is_decoded))
        done += len(values)
    text = pa.chunked_array(parts, pa.large_string())
    return (text.combine_chunks() if is_array else text).cast(_TEXT_FOR.get(_value_type(column), pa.large_string()))


def _chunked(column: Any, types: Sequence[pa.DataType]) -> pa.ChunkedArray:
    """Other libraries' columns come through Arrow's own interface, without a copy."""
    if isinstance(column, pa.Array) or hasattr(column, "__arrow_c_stream__"):
        column = pa.chunked_array([column] if isinstance(column, pa.Array) else column)
    elif not isinstance(column, str | bytes):
        column = pa.chunked_array([_array_of(column)])
    else:
        raise TypeError("give a column, not one value")
    if column.null_count == len(column) and pa.types.is_floating(column.type):  # as pandas types a blank column
        return pa.chunked_array([pa.nulls(len(column))])
    if _value_type(column) not in types:
        raise TypeError(f"the column holds {column.type}, not strings{' or bytes' * (pa.binary() in types)}")
    return column


def _array_of(values: Any) -> pa.Array:
    """NaN is null, as pandas has it. A `str` may hold half an emoji, which is damage and no error."""
    try:
        return pa.array(values, from_pandas=True)
    except UnicodeEncodeError:
        spelt = [value.encode("utf-8", "surrogatepass") if isinstance(value, str) else value for value in values]
        return pa.array(spelt, pa.large_binary(), from_pandas=True).view(pa.large_string())


def _value_type(column: pa.ChunkedArray) -> pa.DataType:
    return column.type.value_type if pa.types.is_dictionary(column.type) else column.type


def _parts(column: pa.ChunkedArray, url: Any) -> Iterator[tuple[pa.Array, pa.Array]]:
    urls = _chunked(pa.nulls(len(column)) if url is None else url, TEXT_TYPES)
    if len(urls) != len(column):
        raise ValueError(f"there are {len(urls)} URLs for {len(column)} rows")
    done = 0
    for chunk in column.chunks:
        for start in range(0, len(chunk), _ROWS_AT_ONCE):
            values = _as_bytes(chunk.slice(start, _ROWS_AT_ONCE))
            yield values, _as_bytes(urls.slice(done, len(values)).combine_chunks())
            done += len(values)


def _as_bytes(array: pa.Array) -> pa.Array:
    """A writer may have put anything into a string, so none is decoded."""
    if pa.types.is_dictionary(array.type):
        return array.dictionary.cast(pa.large_binary()).take(array.indices)
    array = array.cast(pa.large_binary())
    array.validate(full=True)  # the compiled loop trusts the offsets
    return array


def _verdicts(
    values: pa.Array, urls: pa.Array, content_type: ContentType, model: Model | None, is_decoded: bool
) -> pa.RecordBatch:
    verdicts, spans = judge_column(values, urls, content_type, model, is_decoded)
    members = [_typed(numbers, field) for numbers, field in zip(_split(spans, len(_SPAN)), _SPAN, strict=True)]
    is_null = values.is_null() if values.null_count else None
    columns = []
    for numbers, field in zip(_split(verdicts, len(SCHEMA)), SCHEMA, strict=True):
        if field.name == "spans":
            starts = pa.concat_arrays([pa.array([0], pa.int32()), numbers.cast(pa.int32())])
            all_spans = pa.StructArray.from_arrays(members, fields=list(_SPAN))
            columns.append(pa.ListArray.from_arrays(starts, all_spans, mask=is_null))
        else:
            columns.append(_typed(numbers if is_null is None else pc.if_else(is_null, None, numbers), field))
    return pa.RecordBatch.from_arrays(columns, schema=SCHEMA)


def _split(numbers: bytes | bytearray, fields: int) -> list[pa.Array]:
    rows = len(numbers) // pa.float64().byte_width // fields
    whole = pa.Array.from_buffers(pa.float64(), rows * fields, [None, pa.py_buffer(numbers)])
    return [whole.slice(field * rows, rows) for field in range(fields)]


def _typed(numbers: pa.Array, field: pa.Field) -> pa.Array:
    return _NAMES[field.name].take(numbers.cast(pa.int32())) if field.name in _NAMES else numbers.cast(field.type)


def _repaired(
    values: pa.Array,
    urls: pa.Array,
    found: pa.RecordBatch,
    content_type: ContentType,
    model: Model | None,
    is_decoded: bool,
) -> pa.Array:
    changes = pc.equal(found["status"], "garbled")
    if not is_decoded:
        is_plain = pc.and_(pc.equal(found["encoding"], "UTF-8"), pc.not_equal(found["stage"], "bom"))
        changes = pc.or_(changes, pc.invert(is_plain.fill_null(False)))
    changes = changes.fill_null(False)
    kept = pc.if_else(changes, None, values)
    changes = pc.and_(pc.or_(changes, _is_not_utf8(kept)), values.is_valid())
    rows = (array.filter(changes).to_pylist() for array in (values, urls, found["status"], found["encoding"]))
    texts = []
    for value, url, status, encoding in zip(*rows, strict=True):
        if status == "garbled":
            url = url and url.decode("utf-8", "replace")
            texts.append(judged_text(value, content_type, url, model, repairing=True, decoded=is_decoded)[1])
        else:
            texts.append(decode_as(value, encoding or "UTF-8").removeprefix(BYTE_ORDER_MARK * (not is_decoded)))
    kept = kept.view(pa.large_string())
    return pc.replace_with_mask(kept, changes, pa.array(texts, pa.large_string())) if texts else kept


def _is_not_utf8(values: pa.Array) -> pa.Array:
    """A document that is cut off inside its last character is clean, but no string."""
    try:
        values.cast(pa.large_string())
    except pa.ArrowInvalid:
        half = len(values) // 2
        return (
            pa.concat_arrays([_is_not_utf8(values[:half]), _is_not_utf8(values[half:])]) if half else pa.array([True])
        )
    return pa.repeat(False, len(values))
