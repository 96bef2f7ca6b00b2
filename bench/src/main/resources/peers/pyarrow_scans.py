"""Times the FILTERED_SCANS of StorageBenchmark.java. Prints the engine, the query, its row count and its median in ms."""
import datetime
import statistics
import sys
import time

import pyarrow.dataset
import pyarrow.fs
from pyarrow.dataset import field

endpoint, key_id, secret, bucket, warmup_count, round_count = sys.argv[1:]
FILE_SYSTEM = pyarrow.fs.S3FileSystem(access_key=key_id, secret_key=secret, region="us-east-1", endpoint_override=endpoint)
QUERIES = {
    "one month": ("lineitem", ["l_orderkey", "l_extendedprice"],
                  (field("l_shipdate") >= datetime.date(1995, 3, 1)) & (field("l_shipdate") < datetime.date(1995, 4, 1))),
    "one part": ("lineitem", ["l_orderkey", "l_quantity", "l_comment"], field("l_partkey") == 777),
    "key range": ("lineitem", ["l_partkey", "l_shipdate", "l_comment"], (field("l_orderkey") >= 100000) & (field("l_orderkey") < 500000)),
    "one row": ("sorted", ["id", "a", "b", "c"], field("id") == 1234567),
}


def count_rows(file, columns, predicate):
    dataset = pyarrow.dataset.dataset(f"{bucket}/{file}.parquet", filesystem=FILE_SYSTEM)
    return dataset.to_table(columns=columns, filter=predicate).num_rows


for name, query in QUERIES.items():
    for _ in range(int(warmup_count)):
        count_rows(*query)
    durations = []
    for _ in range(int(round_count)):
        start = time.perf_counter()
        row_count = count_rows(*query)
        durations.append(1000 * (time.perf_counter() - start))
    print("result", "pyarrow", name, row_count, statistics.median(durations), sep="|")
