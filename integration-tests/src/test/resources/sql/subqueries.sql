SELECT id, a IN (SELECT a FROM v), a NOT IN (SELECT b FROM v), a IN (SELECT a FROM e), b > ALL (SELECT a FROM v), b < ANY (SELECT a FROM v) FROM u
    INTEGER|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|
    300 rows, ef5320b8a2cc8fff3006765bf29adf34|
SELECT id FROM u WHERE b NOT IN (SELECT a FROM u)
    INTEGER|
SELECT id FROM u WHERE a NOT IN (SELECT a FROM e)
    INTEGER|
    300 rows, 2c745a0443d4c56d13a58493d8d9656b|
SELECT id FROM u WHERE a NOT IN (SELECT a FROM v WHERE v.b > u.b)
    INTEGER|
    61 rows, ee3a51b7c4423747be87b6dfd47793ae|
SELECT id, a IN (SELECT a FROM v WHERE v.f = u.f) FROM u
    INTEGER|BOOLEAN|
    300 rows, 0190943682c4b587e0cb9af1abdabde4|
SELECT id, (SELECT count(*) FROM v WHERE v.b = u.b), (SELECT coalesce(sum(m), 0) + u.id FROM v WHERE v.a = u.a) FROM u
    INTEGER|BIGINT|DECIMAL(38,2)|
    300 rows, c843ab5540fbd6a5af838cdd66ba7a78|
SELECT id FROM u WHERE (SELECT count(*) FROM v WHERE v.b < u.a) = 0
    INTEGER|
    141 rows, 763fda814fe513c03580455082939ee6|
SELECT id, (SELECT max(v.id + u.id) FROM v WHERE v.a = u.a HAVING count(*) > 1) FROM u
    INTEGER|INTEGER|
    300 rows, 3b9a855c84671569342e103d2b7e3d63|
SELECT id, (SELECT w FROM t WHERE t.b = v.b ORDER BY t.id DESC LIMIT 1) FROM v
    INTEGER|VARCHAR|
    0|éa0|
    10|é26408ffa703a72e8ac0117e74a|
    11|é|
    1|é801c14f07f9724229175b8ef8b4|
    2|é3a15c7d0bbe|
    3|é|
    4|éab541d874c7b|
    5|é1f50893f80|
    6|é26408ffa703a72e8ac0117e74a|
    7|é70efdf2ec9b086079|
    8|é158f3069a435b|
    9|éab541d874c7b|
SELECT id, (SELECT a + 1), (SELECT w FROM v WHERE v.id = u.id) FROM u
    INTEGER|INTEGER|VARCHAR|
    300 rows, 9ca9eb3e695f4ef0f80b78ad044cf197|
SELECT (SELECT id FROM v)
    error|
SELECT (SELECT id FROM t WHERE t.a = v.a) FROM v
    error|
SELECT id FROM v WHERE EXISTS (SELECT 1 FROM u WHERE u.a = v.a AND NOT EXISTS (SELECT 1 FROM t WHERE t.b = u.b AND t.id = v.id))
    INTEGER|
    0|
    1|
    11|
    3|
    4|
    5|
    6|
    8|
    9|
SELECT id FROM v WHERE EXISTS (SELECT b FROM u WHERE u.a = v.a GROUP BY b HAVING count(*) > v.id % 4)
    INTEGER|
    0|
    1|
    4|
    5|
    6|
    8|
    9|
SELECT id, (SELECT count(*) FROM (SELECT b FROM u WHERE u.a = v.a UNION SELECT v.b)) FROM v
    INTEGER|BIGINT|
    0|23|
    10|1|
    11|25|
    1|23|
    2|1|
    3|25|
    4|23|
    5|23|
    6|22|
    7|1|
    8|22|
    9|23|
SELECT id, (SELECT count(q.id) FROM u p LEFT JOIN (SELECT * FROM u WHERE b = v.b) q ON p.a = q.a) FROM v
    INTEGER|BIGINT|
    0|304|
    10|248|
    11|264|
    1|226|
    2|239|
    3|295|
    4|108|
    5|155|
    6|248|
    7|165|
    8|46|
    9|108|
SELECT a, (SELECT count(*) FROM v WHERE v.a = u.a), sum((SELECT max(b) FROM v WHERE v.f = u.f)) FROM u GROUP BY a
    INTEGER|BIGINT|HUGEINT|
    -1|1|900|
    -2|1|966|
    0|3|927|
    1|1|983|
    2|3|836|
    3|0|896|
    4|0|1109|
    NULL|0|751|
SELECT a FROM u GROUP BY a HAVING sum(b) > (SELECT avg(b) * 30 FROM v) AND count(*) IN (SELECT b FROM u)
    INTEGER|
    -1|
    -2|
    1|
    2|
    NULL|
SELECT v.id, q.* FROM v, LATERAL (SELECT id AS other, rank() OVER (ORDER BY id) FROM u WHERE u.b = v.b) q
    INTEGER|INTEGER|BIGINT|
    73 rows, a89772caa62edce1aedd8b73d961560a|
WITH g AS (SELECT a, sum(b) n FROM t GROUP BY a) SELECT * FROM g WHERE n > (SELECT avg(n) FROM g)
    INTEGER|HUGEINT|
    -1|12797|
    -2|12938|
    0|12778|
    1|13259|
    2|13420|
    4|12541|
-- Aggregates, aliases and recursion that reach into the enclosing query
SELECT (SELECT max(t.a)), (SELECT min(b) + sum(t.b) FROM v) FROM t
    INTEGER|HUGEINT|
    4|99191|
SELECT a FROM u GROUP BY a HAVING (SELECT count(*) FROM t z WHERE z.id > 4700 + max(u.id)) > 2
    INTEGER|
    -2|
    1|
    3|
    4|
    NULL|
SELECT a + 1 AS k, (SELECT count(*) FROM u WHERE u.a = k) FROM v
    INTEGER|BIGINT|
    -1|36|
    0|36|
    1|37|
    1|37|
    1|37|
    2|34|
    3|42|
    3|42|
    3|42|
    NULL|0|
    NULL|0|
    NULL|0|
SELECT id, (WITH RECURSIVE r(n) AS (SELECT v.a UNION ALL SELECT n + 1 FROM r WHERE n < v.b) SELECT sum(n) FROM r) FROM v
    INTEGER|HUGEINT|
    0|741|
    10|NULL|
    11|253|
    1|230|
    2|NULL|
    3|-1|
    4|276|
    5|153|
    6|14|
    7|NULL|
    8|493|
    9|275|
SELECT id FROM t ORDER BY id LIMIT (SELECT max(a) FROM v)
    INTEGER|
    0|
    1|

-- Subqueries of which few rows matter
SELECT EXISTS (FROM t WHERE b = 7), EXISTS (FROM t WHERE b = 77), NOT EXISTS (FROM e), count(*) FROM v WHERE EXISTS (FROM u)
    BOOLEAN|BOOLEAN|BOOLEAN|BIGINT|
    true|false|true|12|
SELECT id, a > ALL (SELECT a FROM u WHERE a < 2), a > ALL (SELECT a FROM u WHERE a < 2 OR a IS NULL), a <= ANY (SELECT a FROM u), a < ANY (SELECT a FROM e) FROM v
    INTEGER|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|
    0|false|false|true|false|
    10|NULL|NULL|NULL|false|
    11|false|false|true|false|
    1|true|NULL|true|false|
    2|NULL|NULL|NULL|false|
    3|false|false|true|false|
    4|false|false|true|false|
    5|false|false|true|false|
    6|true|NULL|true|false|
    7|NULL|NULL|NULL|false|
    8|false|false|true|false|
    9|true|NULL|true|false|
SELECT id, w >= ALL (SELECT w FROM v WHERE w IS NOT NULL), x < ANY (SELECT NULL::DOUBLE FROM u), [a] < ANY (SELECT [a] FROM v WHERE a > 0) FROM u WHERE a IS NOT NULL
    INTEGER|BOOLEAN|BOOLEAN|BOOLEAN|
    266 rows, c67f91a662c434dc4196ddb644870ea2|
SELECT count(*) FROM t WHERE d > (SELECT max(d) - 30 FROM t) AND x <= (SELECT avg(a) FROM v)
    BIGINT|
    26|
SELECT count(*) FROM t WHERE d > (SELECT max(d) FROM e)
    BIGINT|
    0|
