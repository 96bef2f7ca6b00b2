-- Range joins
SELECT count(*), sum(p.id - q.id) FROM t p JOIN u q ON p.big < q.big
    BIGINT|HUGEINT|
    651797|1533570288|
SELECT count(*), sum(p.id * q.b) FROM t p JOIN u q ON p.id BETWEEN q.id * 10 AND q.id * 10 + q.b
    BIGINT|HUGEINT|
    6106|235758123|
SELECT count(*), count(q.id) FROM u p LEFT JOIN t q ON q.x > p.x AND q.x <= p.x + 0.5
    BIGINT|BIGINT|
    7441|7433|
SELECT count(*), count(p.id), count(q.id) FROM u p FULL JOIN u q ON p.m > q.m AND p.d < q.d AND p.b >= q.b
    BIGINT|BIGINT|BIGINT|
    10016|9980|9981|
SELECT count(*), sum(q.id) FROM u p JOIN t q ON p.f = q.f AND p.w >= q.w AND p.s < q.s
    BIGINT|HUGEINT|
    67358|166718368|
SELECT count(*) FROM u p JOIN u q ON p.big::HUGEINT * 100000000000 < q.big::HUGEINT * 100000000000
    BIGINT|
    39048|
SELECT count(*) FROM t p WHERE EXISTS (SELECT 1 FROM u q WHERE q.big > p.big AND q.id < p.b)
    BIGINT|
    4271|
SELECT count(*) FROM u p WHERE NOT EXISTS (SELECT 1 FROM t q WHERE q.m < p.m AND q.x > p.x + 90)
    BIGINT|
    273|
SELECT count(*) FROM u p JOIN u q ON p.id < q.id AND (p.m > q.m OR q.m IS NULL)
    BIGINT|
    23131|
SELECT count(*) FROM u p JOIN u q ON to_days(p.id) < to_hours(q.id * 3)
    BIGINT|
    5738|
-- ASOF
SELECT count(*), sum(q.id) FROM t p ASOF JOIN u q ON p.a = q.a AND p.id // 10 >= q.id
    BIGINT|HUGEINT|
    4521|922901|
SELECT count(*), count(q.id), sum(q.id) FROM t p ASOF LEFT JOIN u q ON q.id > p.id // 10
    BIGINT|BIGINT|HUGEINT|
    5000|2990|448500|
SELECT p.id, q.big FROM v p ASOF LEFT JOIN u q ON p.big <= q.big
    INTEGER|BIGINT|
    0|-202997608|
    10|588004765|
    11|-443998331|
    1|1018006055|
    2|1387007162|
    3|492004477|
    4|342004027|
    5|1470007411|
    6|-356998070|
    7|1517007552|
    8|664004993|
    9|-414998244|
SELECT p.id, q.w FROM v p ASOF JOIN u q ON p.w > q.w
    INTEGER|VARCHAR|
    0|éb9141aff1412dc76340b382|
    10|éf0e5|
    11|é8b16ebc056e613024c057be590b54|
    1|é301ad0e3bd5cb1627a204490|
    2|é167909|
    3|éb9141aff1412dc76340b382|
    5|é389bc7bb1e1c2a5e7e147703232a|
    6|éa516a87|
    7|é0e9fa1f3e9e66792401a6972d477|
    8|é647bb|
    9|é1aa48fc4880bb0c9b8a3bf9|
SELECT id, p.b, q.b FROM v p ASOF JOIN (FROM u WHERE id % 4 = 0) q USING (f, id)
    INTEGER|SMALLINT|SMALLINT|
    10|5|25|
    4|23|39|
    5|17|39|
    6|5|39|
    7|29|39|
    8|31|25|
    9|23|39|
FROM v p ASOF JOIN u q ON p.a = q.a
    error|
-- Subqueries in outer joins
SELECT count(*), count(q.id) FROM u p LEFT JOIN v q ON p.a = q.a AND q.id IN (SELECT b FROM v)
    BIGINT|BIGINT|
    336|72|
SELECT count(*), count(q.id), count(p.id) FROM u p FULL JOIN v q ON p.a = q.a AND p.b > (SELECT avg(b) FROM v WHERE s = p.s)
    BIGINT|BIGINT|BIGINT|
    363|143|360|
SELECT p.id, q.id FROM v p LEFT JOIN v q ON q.b = (SELECT max(b) FROM v z WHERE z.a = p.a AND z.id >= q.id)
    INTEGER|INTEGER|
    21 rows, b59ea70ed28ecd76b227f4cc894baa5b|
-- Rows
SELECT count(*) FROM u WHERE (a, s) IN (SELECT a, s FROM v WHERE a IS NOT NULL AND s IS NOT NULL)
    BIGINT|
    45|
SELECT count(*) FROM u WHERE (a, s) IN (SELECT a, s FROM v)
    BIGINT|
    45|
SELECT count(*) FROM u WHERE (a, s) NOT IN (SELECT a, s FROM v)
    BIGINT|
    0|
SELECT count(*) FROM u WHERE (a, s) IN ((1, 'a'), (2, NULL)) OR (b, id) > (38, 100)
    BIGINT|
    23|
SELECT (1, NULL) = (1, 2), (1, NULL) = (1, NULL), (1, 2) <> (1, 3), 2 = ANY ([1, 2]), 2 > ALL ([1, NULL]), 3 IN [1, 3]
    BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|
    false|true|true|true|NULL|true|
-- Extreme and null keys, which a range index encodes alike, and ASOF joins that index either side
SELECT count(*), sum(q.i) FROM (SELECT [9223372036854775807, -9223372036854775808, NULL, 0][i % 4 + 1]::BIGINT AS v FROM range(8) r(i)) p LEFT JOIN (SELECT i, [9223372036854775807, -9223372036854775808, NULL, 0][i % 4 + 1]::BIGINT AS v FROM range(200) r(i)) q ON p.v <= q.v
    BIGINT|HUGEINT|
    602|59500|
SELECT count(*), sum(q.i) FROM (SELECT [9223372036854775807, -9223372036854775808, NULL, 0][i % 4 + 1]::BIGINT AS v FROM range(8) r(i)) p LEFT JOIN range(-100, 100) q(i) ON p.v > q.i OR p.v IS NULL
    BIGINT|HUGEINT|
    1002|-10500|
SELECT count(*), sum(q.v) FROM (SELECT nullif(i % 5, 3) AS k, i * 7919 % 40000 AS v FROM range(40000) r(i)) p ASOF JOIN (SELECT nullif(i % 5, 1) AS k, i * 104729 % 30000 AS v FROM range(40000) r(i)) q ON p.k = q.k AND p.v < q.v
    BIGINT|HUGEINT|
    17997|269978996|
SELECT count(*), sum(q.v) FROM (SELECT nullif(i % 5, 3) AS k, i * 7919 % 40000 AS v FROM range(40000) r(i)) p ASOF LEFT JOIN (SELECT nullif(i % 5, 1) AS k, i * 104729 % 30000 AS v FROM range(40000) r(i)) q ON p.k = q.k AND p.v <= q.v
    BIGINT|HUGEINT|
    40000|269979000|
