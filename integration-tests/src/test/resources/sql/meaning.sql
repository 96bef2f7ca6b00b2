-- IN has three results, and NOT IN minds nulls on both sides.
SELECT i, i IN (1, NULL), i NOT IN (1, NULL), i IN (SELECT j FROM (VALUES (1), (NULL)) q(j)), i NOT IN (SELECT a FROM e) FROM (VALUES (1), (2), (NULL)) p(i)
    INTEGER|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|
    1|true|false|true|true|
    2|NULL|NULL|NULL|true|
    NULL|NULL|NULL|NULL|true|
SELECT count(*) FROM t WHERE id NOT IN (SELECT a FROM u)
    BIGINT|
    0|
SELECT count(*) FROM t WHERE a NOT IN (SELECT id FROM v WHERE id > 2)
    BIGINT|
    3258|
SELECT count(*) FROM (SELECT a, a NOT IN (SELECT id FROM v) AS absent FROM t) p JOIN v ON p.absent IS NULL AND v.id = 1
    BIGINT|
    445|
-- An aggregate over no rows still has a value. A scalar subquery has at most one row.
SELECT id, (SELECT count(*) + 1 FROM e WHERE e.a = v.a), (SELECT max(b) IS NULL FROM e WHERE e.a = v.a) FROM v
    INTEGER|BIGINT|BOOLEAN|
    0|1|true|
    10|1|true|
    11|1|true|
    1|1|true|
    2|1|true|
    3|1|true|
    4|1|true|
    5|1|true|
    6|1|true|
    7|1|true|
    8|1|true|
    9|1|true|
SELECT (SELECT id FROM u)
    error|
SELECT id FROM v WHERE b = (SELECT b FROM u WHERE u.a = v.a)
    error|
SELECT count(*) FROM t JOIN u USING (id) WHERE u.b = (SELECT DISTINCT b FROM v WHERE id = 3)
    BIGINT|
    8|
SELECT count(*) FROM t JOIN u USING (id) WHERE u.b IS DISTINCT FROM (SELECT b FROM e)
    BIGINT|
    300|
SELECT count(*) FROM t JOIN u USING (id) WHERE u.b = (SELECT b FROM v)
    error|
-- Sums past 64 bits and 38 digits; variance far from zero.
SELECT sum(9223372036854775807 - id), sum(-9223372036854775807 + id) FROM t
    HUGEINT|HUGEINT|
    46116860184273866537500|-46116860184273866537500|
SELECT sum(170141183460469231731687303715884105727 - id) FROM v
    error|
SELECT sum(99999999999999999999999999999999999999::DECIMAL(38,0) - id) FROM v
    error|
SELECT round(var_samp(1e12 + b), 2), round(stddev_pop(1e12 + b), 2), round(covar_pop(1e12 + b, 1e12 - b), 2) FROM t
    DOUBLE|DOUBLE|DOUBLE|
    132.93|11.53|-132.9|
-- An error in a row that is excluded is not raised.
SELECT sum(CASE WHEN a <> 0 THEN 12 // a END), sum(CASE WHEN a > 0 THEN 12 // a ELSE 0 END) FROM t
    HUGEINT|HUGEINT|
    4736|16460|
SELECT sum(12 // a), max(12 // a + 1) FROM t WHERE a <> 0
    HUGEINT|INTEGER|
    4736|13|
SELECT sum(CASE WHEN k <> 'x' THEN k::INT END) FROM (SELECT CASE WHEN f THEN 'x' ELSE '7' END AS k FROM t)
    HUGEINT|
    21315|
SELECT sum((length(s) || s)::INT) FROM t WHERE s = ''
    HUGEINT|
    0|
-- RANGE frames with nulls and in descending order; windows that differ only in the place of nulls.
SELECT id, count(*) OVER (ORDER BY a DESC RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING), sum(id) OVER (ORDER BY a DESC NULLS FIRST RANGE BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING) FROM u
    INTEGER|BIGINT|HUGEINT|
    300 rows, 01b602741cb2e92db9a31df9f6876f6e|
SELECT id, rank() OVER (ORDER BY a NULLS FIRST), rank() OVER (ORDER BY a NULLS LAST) FROM u
    INTEGER|BIGINT|BIGINT|
    300 rows, 57a6e5fe609fcb504797895293ea1673|
-- Subtotals over no rows, and beside real nulls.
SELECT a, f, count(*), sum(b) FROM e GROUP BY ROLLUP (a, f)
    INTEGER|BOOLEAN|BIGINT|HUGEINT|
    NULL|NULL|0|NULL|
SELECT f, grouping(f), count(*) FROM t GROUP BY ROLLUP (f)
    BOOLEAN|BIGINT|BIGINT|
    NULL|0|1038|
    NULL|1|5000|
    false|0|2007|
    true|0|1955|
SELECT f FROM u EXCEPT ALL SELECT f FROM v
    BOOLEAN|
    288 rows, 1a93c3cd2deadf98ee5d7f777e90a3d0|
SELECT a FROM u INTERSECT ALL SELECT a FROM v
    INTEGER|
    -1|
    -2|
    0|
    0|
    0|
    1|
    2|
    2|
    2|
    NULL|
    NULL|
    NULL|
-- NaN, both zeros, and keys of different types.
SELECT abs(k), count(*) FROM (SELECT k FROM (VALUES (0.0::DOUBLE), (-(0.0::DOUBLE)), ('NaN'::DOUBLE), (-'NaN'::DOUBLE)) p(k) GROUP BY k) GROUP BY ALL
    DOUBLE|BIGINT|
    0|1|
    NaN|1|
WITH p(k) AS (VALUES (0.0::DOUBLE), (-(0.0::DOUBLE)), ('NaN'::DOUBLE), (-'NaN'::DOUBLE)) SELECT count(*) FROM p JOIN p q USING (k)
    BIGINT|
    8|
SELECT count(*) FROM t JOIN (VALUES (1.00), (2.50), (3.0)) q(k) ON t.a = q.k
    BIGINT|
    1297|
-- A join's keys filter only the rows that the join would drop.
SELECT count(*), count(v.id) FROM t LEFT JOIN v ON t.id = v.id
    BIGINT|BIGINT|
    5000|12|
SELECT count(*), count(u.id) FROM t LEFT JOIN u ON t.id = u.id JOIN v ON coalesce(u.id, 3) = v.id
    BIGINT|BIGINT|
    4712|12|
SELECT count(*), count(u.id) FROM t LEFT JOIN u ON t.id = u.id JOIN v ON u.a IS NOT DISTINCT FROM v.a
    BIGINT|BIGINT|
    14520|420|
SELECT count(*), count(u.id) FROM t LEFT JOIN u ON t.id = u.id JOIN v ON u.a = v.a
    BIGINT|BIGINT|
    318|318|
SELECT count(*), count(t.id) FROM t FULL JOIN u ON t.big = u.big ANTI JOIN v ON u.a = v.a
    BIGINT|BIGINT|
    4790|4761|
SELECT count(*) FROM (SELECT b AS id, id AS b FROM t) p JOIN v USING (id)
    BIGINT|
    1463|
-- Top-N keeps null groups. A filter stays above a window.
SELECT a, count(*) FROM t GROUP BY a ORDER BY a NULLS FIRST LIMIT 2
    INTEGER|BIGINT|
    NULL|445|
    -2|668|
SELECT big FROM t ORDER BY big DESC NULLS FIRST LIMIT 3
    BIGINT|
    NULL|
    NULL|
    NULL|
SELECT id, n FROM (SELECT id, row_number() OVER (PARTITION BY f ORDER BY id) AS n FROM t) WHERE id BETWEEN 4000 AND 4004
    INTEGER|BIGINT|
    4000|1579|
    4001|1580|
    4002|1590|
    4003|834|
    4004|1591|
-- The tests run in a JVM whose time zone is far from UTC.
SELECT TIMESTAMPTZ '2024-09-29 02:50:00'::VARCHAR, epoch(TIMESTAMP '2024-09-29 02:50:00'), hour(to_timestamp(0)), TIMESTAMPTZ '2024-01-01 23:00:00+00'::DATE
    VARCHAR|DOUBLE|BIGINT|DATE|
    2024-09-29 02:50:00+00|1.7275782E+9|0|2024-01-01|
