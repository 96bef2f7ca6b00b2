"""Rewrites each Parquet file that is named as an argument with pyarrow's default settings."""

import sys

import pyarrow.parquet as parquet

for path in sys.argv[1:]:
    with parquet.ParquetFile(path) as source:
        table = source.read()
    parquet.write_table(table, path)
