"""pandas and Polars keep data in a Parquet file's metadata, which an edited copy would contradict."""

import json

import pyarrow as pa


def without_enum(field: pa.Field, path: tuple[str, ...]) -> pa.Field:
    """Polars reads a value that an Enum does not list as null, so the edited field becomes a Categorical."""
    if path[:1] != (field.name,):
        return field
    if len(path) > 1:
        return field.with_type(pa.struct([without_enum(member, path[1:]) for member in field.type]))
    kept = {key: value for key, value in (field.metadata or {}).items() if not key.startswith(b"_PL_ENUM_VALUES")}
    return field if len(kept) == len(field.metadata or {}) else field.with_metadata(kept)


def with_index_column(schema: pa.Schema) -> tuple[pa.Schema, range | None]:
    """pandas stores an index of consecutive ids as a range, which no longer fits once a row is dropped.

    So those become a last column. Plain row numbers are no ids.
    """
    about = schema.pandas_metadata or {}
    match about.get("index_columns"):
        case [{"kind": "range", "name": name, "start": start, "stop": stop, "step": step}] if name is not None or (
            start,
            step,
        ) != (0, 1):
            column = name if isinstance(name, str) and name not in schema.names else "__index_level_0__"
            about["index_columns"] = [column]
            types = {"pandas_type": "int64", "numpy_type": "int64", "metadata": None}
            about["columns"].append({"name": name, "field_name": column, **types})
            metadata = schema.metadata | {b"pandas": json.dumps(about)}
            return schema.append(pa.field(column, pa.int64())).with_metadata(metadata), range(start, stop, step)
    return schema, None
