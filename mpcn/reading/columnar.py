"""Tables whose columns already have types: Parquet files and DataFrames."""

import io
from itertools import chain
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from mpcn.errors import MPCNError
from mpcn.reading import limits
from mpcn.reading.raw import BATCH_ROWS, Collector, RawTable, Request, column_names, flattened


def read_frame(frame: pd.DataFrame, request: Request) -> RawTable:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)  # a named index is often the user or the item
    columns = {name: frame.iloc[:, at] for at, name in enumerate(column_names(frame.columns))}
    wanted = {name: column for name, column in columns.items() if request.wants(name) or column.dtype == object}
    collector, names = Collector(), {name: [name] for name in columns}
    # Cell by cell, since astype(str) would write the id 7 as 7.0 in a column with a gap.
    while collector.count < len(frame) and not request.is_met_by(collector.count):
        start, stop = collector.count, min(collector.count + BATCH_ROWS, len(frame))
        cells = {name: _series_values(column.iloc[start:stop]) for name, column in wanted.items()}
        collector.add(range(start + 1, stop + 1), _flat(cells, names, request))
    return collector.finish(list(chain.from_iterable(names.values())))


def _flat(cells: dict[str, Any], names: dict[str, list[str]], request: Request) -> dict[str, Any]:
    """The wanted columns. In `names`, a column of objects gives way to its keys."""
    found: dict[str, Any] = {}
    for name, values in cells.items():
        found |= (parts := flattened(name, values, request.recognises))
        names[name] = list(dict.fromkeys([*(one for one in names[name] if one != name), *parts]))
    return {name: values for name, values in found.items() if request.wants(name)}


def _series_values(column: pd.Series) -> Any:
    # As a Python float, the 32-bit 4.1 would read 4.099999904632568.
    return list(column.to_numpy()) if column.dtype == "float32" else column.tolist()


def read_parquet(stream: IO[bytes], request: Request) -> RawTable:
    import pyarrow.parquet as pq

    packed = stream.seek(0, io.SEEK_END)
    try:
        metadata = pq.read_metadata(stream)
        stored = sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups))
        limits.check_unpacked(max(stored, metadata.num_rows * 8), packed)
        schema = metadata.schema.to_arrow_schema()
        names = {name: [name] for name in column_names(schema.names)}
        fields = zip(schema, names, strict=True)
        wanted = {field.name: name for field, name in fields if request.wants(name) or pa.types.is_struct(field.type)}
        # Parquet stores a repeated text once. Keeping it so lets its full size be counted before it is spent.
        file = pq.ParquetFile(stream, read_dictionary=[leaf.path for leaf in metadata.schema], buffer_size=1024**2)
        collector = Collector()
        unpacked = 0
        for batch in file.iter_batches(BATCH_ROWS, columns=list(wanted), use_threads=False):
            columns = dict(zip(batch.schema.names, batch.columns, strict=True))
            unpacked += sum(map(_full_size, columns.values()))
            limits.check_unpacked(unpacked, packed)
            numbers = range(collector.count + 1, collector.count + batch.num_rows + 1)
            cells = {wanted[field]: _array_values(column) for field, column in columns.items()}
            collector.add(numbers, _flat(cells, names, request))
            if request.is_met_by(collector.count):
                break
    except (pa.ArrowException, OSError) as error:
        raise MPCNError(f"The Parquet file is damaged or cut short ({error}). Export it again.") from error
    return collector.finish(list(chain.from_iterable(names.values())))


def _is_coded_text(column: pa.Array) -> bool:
    texts = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
    return pa.types.is_dictionary(column.type) and column.type.value_type in texts


def _full_size(column: pa.Array) -> int:
    import pyarrow.compute as pc

    if _is_coded_text(column):
        return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
    return column.nbytes


def _array_values(column: pa.Array) -> Any:
    if pa.types.is_float32(column.type):
        return list(column.to_numpy(zero_copy_only=False))
    return (column.dictionary_decode() if _is_coded_text(column) else column).to_pylist()
