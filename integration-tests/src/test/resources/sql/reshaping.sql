-- BY NAME, RENAME and VALUES
SELECT 1 a, 2 b UNION ALL BY NAME SELECT 'x' c, 3.5 A ORDER BY a
    DECIMAL(11,1)|INTEGER|VARCHAR|
    1.0|2|NULL|
    3.5|NULL|x|
SELECT a, s FROM v UNION BY NAME SELECT s, a FROM v UNION BY NAME SELECT 9 z
    INTEGER|VARCHAR|INTEGER|
    13 rows, 2208ed30a53fa7546f043c907cfd5d19|
SELECT n FROM (SELECT * EXCLUDE (s) RENAME (id AS n) FROM v) WHERE n < 2
    INTEGER|
    0|
    1|
SELECT total: sum(b) FROM v
    HUGEINT|
    242|
VALUES ((SELECT max(id) FROM v), 'a'), (2, 'b')
    INTEGER|VARCHAR|
    11|a|
    2|b|
-- Recursion
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 300) SELECT sum(n) FROM r
    HUGEINT|
    45150|
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT * FROM r LIMIT 3
    INTEGER|
    1|
    2|
    3|
WITH RECURSIVE r(n, l) AS (SELECT 1, [0] UNION SELECT n * 3 % 7, [n % 2] FROM r) FROM r
    INTEGER|INTEGER[]|
    1|[0]|
    1|[1]|
    2|[1]|
    3|[1]|
    4|[0]|
    5|[0]|
    6|[0]|
WITH RECURSIVE r AS (SELECT id, 0 depth, id::TEXT path FROM u WHERE id = 0 UNION ALL SELECT u.id, depth + 1, path || '/' || u.id FROM r JOIN u ON (u.id - 1) // 3 = r.id AND u.id > 0) SELECT depth, count(*), max(path) FROM r GROUP BY ALL
    INTEGER|BIGINT|VARCHAR|
    0|1|0|
    1|3|0/3|
    2|9|0/3/12|
    3|27|0/3/12/39|
    4|81|0/3/12/39/120|
    5|179|0/3/10/32/99/299|
WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT NULL UNION SELECT p.n + q.n FROM r p, r q WHERE p.n < 20) SELECT p.n, q.n FROM r p JOIN r q ON p.n = 2 * q.n
    INTEGER|INTEGER|
    16|8|
    2|1|
    32|16|
    4|2|
    8|4|
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT 2), q AS (SELECT n FROM r) FROM q
    INTEGER|
    1|
    2|
WITH RECURSIVE r(n) AS (SELECT 5 UNION ALL SELECT max(n) - 1 FROM r HAVING max(n) > 2) SELECT id FROM v WHERE id IN (FROM r)
    INTEGER|
    2|
    3|
    4|
    5|
-- PIVOT and UNPIVOT
CREATE VIEW sales AS SELECT a, f, b, id % 11 k FROM u
PIVOT (SELECT a, f, b FROM sales) ON f USING sum(b)
    INTEGER|HUGEINT|HUGEINT|
    -1|230|320|
    -2|206|407|
    0|241|305|
    1|314|251|
    2|354|157|
    3|351|247|
    4|416|314|
    NULL|319|272|
PIVOT sales ON k USING count(*) GROUP BY f
    BOOLEAN|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|
    NULL|4|4|6|9|3|2|3|9|6|4|4|
    false|13|17|11|10|11|17|12|7|7|13|11|
    true|11|7|10|9|13|8|12|11|14|10|12|
PIVOT sales ON a IN (1, 2 AS two, 99) USING sum(b) AS total, max(b) + 1 AS top GROUP BY f ORDER BY f
    BOOLEAN|HUGEINT|SMALLINT|HUGEINT|SMALLINT|HUGEINT|SMALLINT|
    false|314|40|354|40|NULL|NULL|
    true|251|37|157|34|NULL|NULL|
    NULL|111|39|132|34|NULL|NULL|
SELECT f, "1_total", two_top FROM (PIVOT sales ON a IN (1, 2 AS two) USING sum(b) AS total, max(b) AS top GROUP BY f)
    BOOLEAN|HUGEINT|SMALLINT|
    NULL|111|33|
    false|314|39|
    true|251|33|
SELECT "true_3", "false_-1" FROM (PIVOT (SELECT f, a FROM sales) ON f, a)
    BIGINT|BIGINT|
    13|15|
FROM (SELECT a, f, b FROM sales) PIVOT (avg(b) FOR a IN (0, 1)) p WHERE p.f
    BOOLEAN|DOUBLE|DOUBLE|
    true|21.78571429|19.30769231|
PIVOT sales USING sum(b) GROUP BY f
    BOOLEAN|HUGEINT|
    NULL|1102|
    false|2431|
    true|2273|
UNPIVOT (SELECT id, a, b FROM v WHERE id < 5) ON a, b INTO NAME n VALUE val
    INTEGER|VARCHAR|INTEGER|
    0|a|0|
    0|b|38|
    1|a|2|
    1|b|21|
    2|b|28|
    3|a|-1|
    3|b|0|
    4|a|0|
    4|b|23|
SELECT name, value FROM (UNPIVOT (SELECT id, a, b FROM v WHERE id < 3) ON * EXCLUDE (id))
    VARCHAR|INTEGER|
    a|0|
    a|2|
    b|21|
    b|28|
    b|38|
FROM (SELECT id, a, big FROM v) UNPIVOT INCLUDE NULLS (val FOR n IN (a AS first, big)) WHERE val IS NULL
    INTEGER|VARCHAR|BIGINT|
    10|first|NULL|
    2|first|NULL|
    7|first|NULL|
FROM (SELECT 1 a, 2 b, 3 c, 4 d) UNPIVOT ((x, y) FOR n IN ((a, b), (c, d) AS rest))
    VARCHAR|INTEGER|INTEGER|
    a_b|1|2|
    rest|3|4|
SELECT * EXCLUDE (approx_unique, avg, std, q25, q50, q75), round(avg::DOUBLE, 3) FROM (SUMMARIZE SELECT id, a, m, s, f FROM u)
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|BIGINT|DECIMAL(9,2)|DOUBLE|
    a|INTEGER|-2|4|300|11.33|1.162|
    f|BOOLEAN|false|true|300|18.00|NULL|
    id|INTEGER|0|299|300|0.00|149.5|
    m|DECIMAL(9,2)|-48.57|149.97|300|4.33|50.298|
    s|VARCHAR||Жук|300|13.00|NULL|
-- Samples and random numbers
SELECT count(*), count(DISTINCT id) FROM t USING SAMPLE 100
    BIGINT|BIGINT|
    100|100|
SELECT count(*) FROM v TABLESAMPLE reservoir(50 ROWS) REPEATABLE (1)
    BIGINT|
    12|
SELECT count(*) BETWEEN 350 AND 650 FROM t USING SAMPLE 10% (bernoulli, 7)
    BOOLEAN|
    true|
SELECT count(*) FROM t TABLESAMPLE bernoulli(100%)
    BIGINT|
    5000|
SELECT count(DISTINCT r), min(r) >= 0, max(r) < 1 FROM (SELECT random() r FROM u)
    BIGINT|BOOLEAN|BOOLEAN|
    300|true|true|
WITH r AS (SELECT id, random() x FROM u) SELECT count(*) FROM r p JOIN r q ON p.id = q.id AND p.x = q.x
    BIGINT|
    300|
SELECT count(*) FROM (SELECT random() r FROM u) WHERE r <> r
    BIGINT|
    0|
-- unnest and series
SELECT unnest([1, 2, 3]), unnest(['a']), 7
    INTEGER|VARCHAR|INTEGER|
    1|a|7|
    2|NULL|7|
    3|NULL|7|
SELECT unnest([{'a': 1, 'b': {'c': 2}}], recursive := true)
    INTEGER|INTEGER|
    1|2|
SELECT unnest({'a': 1, 'b': [2]}), unnest(NULL)
    INTEGER|INTEGER[]|NULL|
SELECT id, y FROM v LEFT JOIN unnest(range(a)) l(y) ON true WHERE id < 7
    INTEGER|BIGINT|
    0|NULL|
    1|0|
    1|1|
    2|NULL|
    3|NULL|
    4|NULL|
    5|NULL|
    6|0|
    6|1|
SELECT id, (SELECT sum(x) FROM unnest(range(b)) l(x) WHERE x > a) FROM v
    INTEGER|HUGEINT|
    0|703|
    10|NULL|
    11|230|
    1|207|
    2|NULL|
    3|NULL|
    4|253|
    5|136|
    6|7|
    7|NULL|
    8|465|
    9|250|
SELECT id, count(*) FROM v, range(b) GROUP BY id
    INTEGER|BIGINT|
    0|38|
    10|5|
    11|22|
    1|21|
    2|28|
    4|23|
    5|17|
    6|5|
    7|29|
    8|31|
    9|23|
SELECT a, unnest(list(id ORDER BY id)[1:2]) FROM v GROUP BY a
    INTEGER|INTEGER|
    -1|3|
    -2|8|
    0|0|
    0|4|
    1|11|
    2|1|
    2|6|
    NULL|2|
    NULL|7|
FROM generate_series(DATE '2026-01-31', DATE '2026-04-01', INTERVAL 1 MONTH)
    TIMESTAMP|
    2026-01-31 00:00:00.0|
    2026-02-28 00:00:00.0|
    2026-03-28 00:00:00.0|
FROM unnest(['x', 'y']) WITH ORDINALITY
    VARCHAR|BIGINT|
    x|1|
    y|2|
