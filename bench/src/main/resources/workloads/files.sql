-- A directory of 10,000 small files, and a file of 2,000 columns.

-- file: small
COPY (SELECT range AS id, range // 200 AS part, (hash(range) % 1000)::INT AS amount, 'user ' || hash(range + 1) % 50 AS name
      FROM range(2000000))
TO '${data}/small' (FORMAT parquet, PARTITION_BY (part));

-- file: wide.parquet
COPY (PIVOT (SELECT id.range AS id, 'c' || c.i AS name, (hash(id.range, c.i) % 100000)::INT AS amount
             FROM range(30000) id, generate_series(1, 2000) c(i))
      ON name USING first(amount) GROUP BY id)
TO '${data}/wide.parquet' (ROW_GROUP_SIZE 4096);

-- rows: 10,000 files, all
SELECT name, sum(amount), count(*) FROM '${data}/small/*/*.parquet' GROUP BY name;

-- rows: 10,000 files, one partition
SELECT sum(amount) FROM '${data}/small/*/*.parquet' WHERE part = 77;

-- rows: 3 of 2,000 columns
SELECT sum(c5), sum(c1000) FROM '${data}/wide.parquet' WHERE c1999 > 500;
