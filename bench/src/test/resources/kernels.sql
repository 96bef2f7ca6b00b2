-- Reaches every vector loop, codec and C library call.
-- file: values.parquet
COPY (SELECT i AS id, (hash(i) % 1000)::INT AS small, (hash(i + 1) % 3000)::BIGINT * 7919000017 AS sparse, (hash(i + 2) % 200)::SMALLINT AS short,
        (hash(i + 3) >> 20)::BIGINT AS wide, (hash(i + 4) % 4000 / 4)::DOUBLE AS real_number, CASE WHEN hash(i + 5) % 4 > 0 THEN (i % 900)::INT END AS nullable,
        'naïve value ' || hash(i) AS text
      FROM range(40000) t(i)) TO '${data}/values.parquet';
-- file: values.zstd
COPY (SELECT id, text FROM '${data}/values.parquet' LIMIT 4000) TO '${data}/values.zstd' (FORMAT parquet, COMPRESSION zstd);
-- file: values.gzip
COPY (SELECT id, text FROM '${data}/values.parquet' LIMIT 4000) TO '${data}/values.gzip' (FORMAT parquet, COMPRESSION gzip);
-- file: values.lz4_raw
COPY (SELECT id, text FROM '${data}/values.parquet' LIMIT 4000) TO '${data}/values.lz4_raw' (FORMAT parquet, COMPRESSION lz4_raw);
-- file: values.brotli
COPY (SELECT id, text FROM '${data}/values.parquet' LIMIT 4000) TO '${data}/values.brotli' (FORMAT parquet, COMPRESSION brotli);
-- file: values.csv
COPY (SELECT id, text FROM '${data}/values.parquet') TO '${data}/values.csv';
-- view: t
CREATE TABLE t AS FROM '${data}/values.parquet';

-- rows: zstd
SELECT sum(id), max(text) FROM read_parquet('${data}/values.zstd');
-- rows: gzip
SELECT sum(id), max(text) FROM read_parquet('${data}/values.gzip');
-- rows: lz4_raw
SELECT sum(id), max(text) FROM read_parquet('${data}/values.lz4_raw');
-- rows: brotli
SELECT sum(id), max(text) FROM read_parquet('${data}/values.brotli');
-- rows: snappy
SELECT sum(small), sum(nullable), sum(sparse), max(text) FROM '${data}/values.parquet';
-- rows: csv
SELECT sum(id) FROM '${data}/values.csv';
-- rows: c library
SELECT sum(pow(real_number, 1.5)), sum(atan(real_number)) FROM t WHERE id < 1000;
-- rows: filter
SELECT sum(wide) FROM t WHERE small < 900 AND wide > sparse AND real_number <= 700;
-- rows: totals
SELECT sum(small), sum(wide), sum(short), sum(real_number), min(wide), max(wide), min(small), max(small) FROM t;
-- rows: arithmetic
SELECT max(wide + sparse), max(small - nullable), max(real_number * real_number), sum(small * (100 - short) + small * short) FROM t;
-- rows: substring
SELECT count(*) FROM t WHERE text LIKE '%123%';
-- rows: few groups
SELECT short % 4, sum(small), count(*) FROM t GROUP BY 1;
-- rows: dense groups
SELECT sum(s * n) FROM (SELECT sum(small) AS s, count(*) AS n FROM t GROUP BY short, small);
-- rows: sparse groups
SELECT sum(s * n) FROM (SELECT sum(small) AS s, count(*) AS n FROM t GROUP BY sparse);
-- rows: dense join
SELECT sum(a.small * b.small) FROM t a JOIN (FROM t WHERE id < 500) b ON a.small = b.id;
-- rows: bitmap join
SELECT sum(a.small * b.small) FROM t a JOIN (FROM t WHERE id < 900 AND short < 90) b ON a.small = b.id;
-- rows: sparse join
SELECT sum(a.small * b.small) FROM t a JOIN (FROM t WHERE id < 1000) b USING (sparse);
-- rows: sort
SELECT sum(small) FROM (FROM t ORDER BY wide OFFSET 20000);
-- rows: top-n
SELECT id FROM t ORDER BY wide LIMIT 10;
-- rows: window
SELECT sum(n * s), sum(r * m) FROM (SELECT row_number() OVER w AS n, rank() OVER w AS r, sum(small) OVER (w ROWS 6 PRECEDING) AS s,
  min(small) OVER (w ROWS 6 PRECEDING) AS m FROM t WINDOW w AS (PARTITION BY short ORDER BY wide));
-- rows: dense join of 32-bit keys
SELECT sum(a.small * b.small) FROM t a JOIN (SELECT id::INT AS k, small FROM t WHERE id < 500) b ON a.small = b.k;
-- rows: string join
SELECT sum(a.small * b.small) FROM t a JOIN (FROM t WHERE id < 1000) b USING (text);
-- rows: distance
SELECT sum(list_distance(v, w)), sum(list_dot_product(v, w))
FROM (SELECT list(real_number ORDER BY id) AS v, list(small::DOUBLE ORDER BY id) AS w FROM t WHERE id < 10000 GROUP BY id // 50);
-- rows: dictionary join
SELECT sum(a.small * b.small) FROM '${data}/values.parquet' a LEFT JOIN (FROM t WHERE id < 1000) b USING (sparse);
-- rows: fused arithmetic
SELECT sum(real_number * (100 - real_number) + real_number * real_number), sum(small * (100 - small) + small * small), sum(id * (100 - id) + id * id), sum(id % 90 * (100 - id % 90)) FROM t;
-- rows: sparse groups in a 32-bit window
SELECT sum(s * n) FROM (SELECT sum(small) AS s, count(*) AS n FROM (SELECT small * 7919::BIGINT AS k, small FROM t, range(3)) GROUP BY k);
-- rows: sums of few groups
SELECT small % 3, sum(wide), count(*) FROM t GROUP BY 1;
-- rows: join of wide keys
SELECT sum(a.small * b.small) FROM t a JOIN (FROM t WHERE id < 1000) b USING (wide, id);
-- rows: bloom filter
SELECT sum(a.small) FROM '${data}/values.parquet' a JOIN (FROM t WHERE short < 5) b USING (wide);
-- rows: bitmap join of 32-bit keys
SELECT sum(a.small * b.small) FROM t a JOIN (SELECT id::INT AS k, small FROM t WHERE id < 900 AND short < 90) b ON a.small = b.k;
-- rows: sorted input
SELECT sum(small) FROM (FROM t ORDER BY id DESC OFFSET 20000);
-- rows: nearly sorted input
SELECT sum(small) FROM (FROM t ORDER BY id + small, id OFFSET 20000);
-- rows: sliding sums
SELECT sum(s) FROM (SELECT sum(id) OVER (ORDER BY wide ROWS 6 PRECEDING) AS s FROM t);
-- rows: write snappy
COPY (SELECT id, text FROM t WHERE id < 2000) TO '${data}/output.snappy' (FORMAT parquet, COMPRESSION snappy);
-- rows: write lz4_raw
COPY (SELECT id, text FROM t WHERE id < 2000) TO '${data}/output.lz4_raw' (FORMAT parquet, COMPRESSION lz4_raw);
-- rows: written files
SELECT sum(id), max(text) FROM read_parquet(['${data}/output.snappy', '${data}/output.lz4_raw']);
-- rows: points in a box
SELECT count(*) FROM t WHERE st_intersects_extent(('POINT(' || small || ' ' || real_number || ')')::GEOMETRY, 'LINESTRING(100 100, 400 700)'::GEOMETRY);
-- rows: bounds of lines
SELECT count(*) FILTER (st_intersects_extent(line, 'POINT(5000 500)'::GEOMETRY))
FROM (SELECT ('LINESTRING(' || string_agg(id || ' ' || small, ', ') || ')')::GEOMETRY AS line FROM t GROUP BY id // 300);
