// Times the FILTERED_SCANS of StorageBenchmark.java. Prints the engine, the query, its row count and its median in ms.
import pl from "nodejs-polars";

const [endpoint, keyId, secret, bucket, warmupCount, roundCount] = process.argv.slice(2);
const cloudOptions = {
  aws_endpoint_url: endpoint,
  aws_access_key_id: keyId,
  aws_secret_access_key: secret,
  aws_region: "us-east-1",
  aws_allow_http: "true",
};
const createDate = (text) => pl.lit(Date.parse(text) / 86_400_000).cast(pl.Int32).cast(pl.Date);
const createBigint = (value) => pl.lit(value).cast(pl.Int64);
const isInRange = (column, start, end) => pl.col(column).gtEq(start).and(pl.col(column).lt(end));
const queries = {
  "one month": ["lineitem", ["l_orderkey", "l_extendedprice"], isInRange("l_shipdate", createDate("1995-03-01"), createDate("1995-04-01"))],
  "one part": ["lineitem", ["l_orderkey", "l_quantity", "l_comment"], pl.col("l_partkey").eq(createBigint(777))],
  "key range": ["lineitem", ["l_partkey", "l_shipdate", "l_comment"], isInRange("l_orderkey", createBigint(100000), createBigint(500000))],
  "one row": ["sorted", ["id", "a", "b", "c"], pl.col("id").eq(createBigint(1234567))],
};

async function countRows(file, columns, predicate) {
  const frame = pl.scanParquet(`s3://${bucket}/${file}.parquet`, { cloudOptions });
  return (await frame.filter(predicate).select(columns).collect()).height;
}

for (const [name, query] of Object.entries(queries)) {
  for (let round = 0; round < Number(warmupCount); round++) {
    await countRows(...query);
  }
  let rowCount;
  const durations = [];
  while (durations.length < Number(roundCount)) {
    const start = performance.now();
    rowCount = await countRows(...query);
    durations.push(performance.now() - start);
  }
  console.log(["result", "Polars", name, rowCount, durations.toSorted((a, b) => a - b)[durations.length >> 1]].join("|"));
}
