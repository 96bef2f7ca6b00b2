-- Name resolution, clause order, and syntax that must be rejected.
CREATE TABLE items AS SELECT * FROM (VALUES (1,'p',5),(2,'q',6),(2,'p',7),(3,NULL,8)) items(g,k,v)
SELECT x, -x AS x FROM range(3) t(x) ORDER BY x LIMIT 1
    BIGINT|BIGINT|
    2|-2|
SELECT -x AS x, x FROM range(3) t(x) ORDER BY x LIMIT 1
    BIGINT|BIGINT|
    -2|2|
SELECT -x AS y, x AS y FROM range(3) t(x) ORDER BY y LIMIT 1
    BIGINT|BIGINT|
    0|0|
SELECT -x AS x FROM range(3) t(x) ORDER BY x+0 LIMIT 1
    BIGINT|
    0|
SELECT -x AS x FROM range(3) t(x) ORDER BY (x) LIMIT 1
    BIGINT|
    -2|
SELECT -x AS x FROM range(3) t(x) ORDER BY +x LIMIT 1
    BIGINT|
    0|
SELECT -x AS y FROM range(3) t(x) ORDER BY +1 LIMIT 1
    BIGINT|
    0|
SELECT -x AS y FROM range(3) t(x) ORDER BY -1 LIMIT 1
    error|
SELECT -x AS y FROM range(3) t(x) ORDER BY 1.0 LIMIT 1
    error|
SELECT -x AS y FROM range(3) t(x) ORDER BY 'y' LIMIT 1
    error|
SELECT -x AS y FROM range(3) t(x) ORDER BY DATE '2020-01-01' LIMIT 1
    BIGINT|
    0|
SELECT x%2 AS y, x%3 AS y, count(*) FROM range(6) t(x) GROUP BY y
    error|
SELECT a.x, b.x FROM (SELECT 1 x UNION ALL SELECT 2) a JOIN (SELECT 1 x UNION ALL SELECT 2) b ON a.x<>b.x ORDER BY x LIMIT 1
    error|
SELECT * FROM (SELECT 1 x UNION ALL SELECT 2) a JOIN (SELECT 1 x UNION ALL SELECT 2) b ON a.x<>b.x ORDER BY x LIMIT 1
    error|
SELECT x, -x AS x FROM range(3) t(x) UNION ALL SELECT 0,0 ORDER BY x LIMIT 1
    BIGINT|BIGINT|
    0|0|
SELECT DISTINCT ON (x) x, x%2 AS x FROM range(3) t(x)
    BIGINT|BIGINT|
    0|0|
    1|1|
SELECT * FROM (SELECT 1 x, 2 x)
    INTEGER|INTEGER|
    1|2|
SELECT x FROM (SELECT 1 x), (SELECT 2 x)
    error|
SELECT x_1 FROM (SELECT 1 x, 2 x)
    INTEGER|
    2|
SELECT items.g FROM items, items LIMIT 1
    error|
SELECT count(*) FROM items, items
    BIGINT|
    16|
SELECT * EXCLUDE (x) FROM (SELECT 1 x, 2 x, 3 y)
    INTEGER|INTEGER|
    2|3|
SELECT * RENAME (z AS w) FROM (SELECT 1 x)
    INTEGER|
    1|
SELECT s.* EXCLUDE (a) FROM (SELECT {a:1,b:2} s)
    INTEGER|
    2|
SELECT * REPLACE (1) FROM (SELECT 1 x)
    error|
SELECT g FROM items ORDER BY items.*
    INTEGER|
    1|
    2|
    2|
    3|
SELECT g, k FROM items ORDER BY * EXCLUDE (g) LIMIT 1
    INTEGER|VARCHAR|
    1|p|
SELECT k FROM items ORDER BY * LIMIT 1
    VARCHAR|
    p|
SELECT -g FROM items ORDER BY * LIMIT 1
    INTEGER|
    -3|
SELECT grouping(), x FROM range(1) t(x) GROUP BY ROLLUP (x)
    BIGINT|BIGINT|
    0|0|
    1|NULL|
SELECT grouping(), x, y FROM (SELECT 1 x, 2 y) GROUP BY CUBE (y, x)
    BIGINT|INTEGER|INTEGER|
    0|1|2|
    1|NULL|2|
    2|1|NULL|
    3|NULL|NULL|
SELECT grouping() FROM range(1) t(x)
    error|
SELECT grouping(x), count(*) FROM range(1) t(x)
    error|
SELECT grouping(), count(*) FROM range(1) t(x) GROUP BY ()
    error|
SELECT x, (SELECT grouping(x)) FROM range(1) t(x) GROUP BY ROLLUP(x)
    BIGINT|BIGINT|
    0|0|
    NULL|1|
SELECT x+1 y, grouping(y) FROM range(1) t(x) GROUP BY ROLLUP(y)
    BIGINT|BIGINT|
    1|0|
    NULL|1|
SELECT x, grouping(DISTINCT x) FROM range(1) t(x) GROUP BY x
    error|
SELECT 1 c, count(*) FROM range(2) t(x) GROUP BY ROLLUP(c)
    INTEGER|BIGINT|
    1|2|
    NULL|2|
SELECT (SELECT 1) k, count(*) FROM range(2) t(x) GROUP BY ROLLUP(k)
    INTEGER|BIGINT|
    1|2|
    NULL|2|
SELECT x IN (SELECT 1), count(*) FROM range(3) t(x) GROUP BY x IN (SELECT 1)
    BOOLEAN|BIGINT|
    false|2|
    true|1|
SELECT x IN (SELECT 1) k, NOT k, count(*) FROM range(3) t(x) GROUP BY k
    BOOLEAN|BOOLEAN|BIGINT|
    false|true|2|
    true|false|1|
SELECT x IN (SELECT 1) k, count(*) FROM range(3) t(x) GROUP BY k HAVING k
    BOOLEAN|BIGINT|
    true|1|
SELECT unnest([1,2,2]), count(*) GROUP BY unnest([1,2,2])
    INTEGER|BIGINT|
    1|1|
    2|2|
SELECT count(*) GROUP BY unnest([1,2,2])
    BIGINT|
    1|
    2|
SELECT unnest([1,2,2]) a, sum(a) GROUP BY a
    error|
SELECT unnest([1,2,2]) a, sum(a)
    error|
SELECT unnest([1,2,2]) a, a+1
    INTEGER|INTEGER|
    1|2|
    2|3|
    2|3|
SELECT unnest([1,2,2]) a WHERE a > 1
    error|
SELECT unnest([1,2,2]) a, sum(a) OVER ()
    error|
SELECT unnest([1,2,2]) IN (SELECT 1)
    BOOLEAN|
    false|
    false|
    true|
SELECT 1 ORDER BY unnest([1,2])
    INTEGER|
    1|
    1|
SELECT unnest({a:1,b:2}) s, s
    error|
SELECT unnest([1,2]) GROUP BY ALL
    error|
SELECT rank() OVER () IN (SELECT 1)
    BOOLEAN|
    true|
SELECT sum(x) OVER (ORDER BY (SELECT x)) FROM range(2) t(x)
    HUGEINT|
    0|
    1|
SELECT count(*) FROM range(2) t(x) HAVING 1/count(*) > 0 AND count(*) IN (SELECT 2)
    BIGINT|
    2|
SELECT g FROM items GROUP BY g HAVING g = 1 ORDER BY (SELECT v FROM items weights WHERE weights.g = items.g)
    INTEGER|
    1|
SELECT g, (SELECT v FROM items weights WHERE weights.g = items.g) FROM items GROUP BY g HAVING g = 1
    INTEGER|INTEGER|
    1|5|
SELECT g, (SELECT v FROM items weights WHERE weights.g = items.g) FROM items QUALIFY rank() OVER (ORDER BY g) = 1
    INTEGER|INTEGER|
    1|5|
SELECT g, (SELECT v FROM items weights WHERE weights.g = items.g), count(*) FROM items GROUP BY ALL
    error|
SELECT count(*) FROM (SELECT random() r FROM range(10) GROUP BY r)
    BIGINT|
    10|
SELECT count(*) FROM (SELECT random() r, count(*) FROM range(10) GROUP BY ALL)
    BIGINT|
    1|
SELECT count(DISTINCT r) FROM (SELECT (SELECT random()) r FROM range(10))
    BIGINT|
    1|
WITH c AS (SELECT random() r) SELECT a.r = b.r FROM c a, c b
    BOOLEAN|
    true|
WITH c AS (SELECT random() r FROM range(100000)) SELECT count(*) FROM (FROM c EXCEPT FROM c)
    BIGINT|
    0|
WITH c AS (SELECT * FROM range(100000) USING SAMPLE 10) SELECT count(*) FROM (FROM c EXCEPT FROM c)
    BIGINT|
    0|
SELECT count(DISTINCT a) FROM (VALUES (random()), (random())) t(a)
    BIGINT|
    2|
PIVOT items USING sum(v)
    HUGEINT|
    26|
PIVOT items USING sum(v) GROUP BY g
    INTEGER|HUGEINT|
    1|5|
    2|13|
    3|8|
PIVOT items GROUP BY g
    INTEGER|
    1|
    2|
    3|
PIVOT items
    error|
PIVOT items ON k USING coalesce(sum(v), 0)
    INTEGER|HUGEINT|HUGEINT|
    1|5|0|
    2|7|6|
    3|0|0|
PIVOT items ON k USING count(*) + 1
    INTEGER|INTEGER|BIGINT|BIGINT|
    1|5|2|1|
    2|6|1|2|
    2|7|2|1|
    3|8|1|1|
PIVOT items ON k USING list(v)
    INTEGER|INTEGER[]|INTEGER[]|
    1|[5]|NULL|
    2|[7]|[6]|
    3|NULL|NULL|
PIVOT items ON k USING count_if(v > 5)
    INTEGER|HUGEINT|HUGEINT|
    1|0|NULL|
    2|1|1|
    3|NULL|NULL|
PIVOT items ON k USING approx_count_distinct(v)
    INTEGER|BIGINT|BIGINT|
    1|1|0|
    2|1|1|
    3|0|0|
PIVOT items ON k USING count(DISTINCT v)
    INTEGER|BIGINT|BIGINT|
    1|1|0|
    2|1|1|
    3|0|0|
PIVOT items ON k USING v
    error|
PIVOT items ON k USING 1
    error|
PIVOT items ON g USING sum(v) GROUP BY g
    INTEGER|HUGEINT|HUGEINT|HUGEINT|
    1|5|NULL|NULL|
    2|NULL|13|NULL|
    3|NULL|NULL|8|
PIVOT items ON k IN ('p', NULL) USING sum(v)
    INTEGER|HUGEINT|HUGEINT|
    1|5|NULL|
    2|7|NULL|
    3|NULL|8|
PIVOT items ON k IN ('p') USING sum(v)
    INTEGER|HUGEINT|
    1|5|
    2|7|
    3|NULL|
PIVOT items ON k USING sum(v) FILTER (g > 1)
    HUGEINT|HUGEINT|
    7|6|
PIVOT items ON k USING first(v ORDER BY g)
    INTEGER|INTEGER|
    5|6|
PIVOT (VALUES (2),(10),(1)) t(k) ON k
    BIGINT|BIGINT|BIGINT|
    1|1|1|
PIVOT items ON 1 USING sum(v)
    error|
PIVOT items ON k USING sum(v) GROUP BY 1
    error|
PIVOT (FROM items LIMIT 0) ON k USING sum(v)
    INTEGER|
SELECT k, v FROM (SELECT 7 AS "1", 8 AS "2") UNPIVOT (v FOR k IN (1, 2))
    VARCHAR|INTEGER|
    1|7|
    2|8|
SELECT k, v FROM (SELECT 7 AS a, 8 AS b) UNPIVOT (v FOR k IN ('a', 'b'))
    VARCHAR|INTEGER|
    a|7|
    b|8|
SELECT * FROM (SELECT 7 AS a, 8 AS b) UNPIVOT (v FOR k IN (1, 2))
    error|
UNPIVOT (SELECT 7 AS a, 8 AS b) ON 'a', b
    VARCHAR|INTEGER|
    a|7|
    b|8|
UNPIVOT (SELECT 7 AS "1", 8 AS b) ON 1, b
    VARCHAR|INTEGER|
    1|7|
    b|8|
UNPIVOT (SELECT 7 AS a, 8 AS b, 9 c) ON 1+1
    error|
UNPIVOT (SELECT 7 AS a, 8 AS b, 9 c) ON A, a
    INTEGER|INTEGER|VARCHAR|INTEGER|
    8|9|a|7|
    8|9|a|7|
UNPIVOT (SELECT 7 AS a, NULL::INT AS b, 9 c, 1 d) ON (a, b), (c, d) INTO NAME n VALUE x, y
    VARCHAR|INTEGER|INTEGER|
    c_d|9|1|
UNPIVOT (SELECT 7 AS a, 8 AS b, 9 c) ON * EXCLUDE (c)
    INTEGER|VARCHAR|INTEGER|
    9|a|7|
    9|b|8|
UNPIVOT (SELECT x AS a, x AS b, x c FROM range(1) t(x)) ON a, b
    BIGINT|VARCHAR|BIGINT|
    0|a|0|
    0|b|0|
PIVOT (SELECT g, g AS h, k FROM items) ON k USING sum(g)
    INTEGER|HUGEINT|HUGEINT|
    1|1|NULL|
    2|2|2|
    3|NULL|NULL|
SELECT unnest([[1, 2], [3]], recursive := true), unnest([7, 8])
    INTEGER|INTEGER|
    1|7|
    2|8|
    3|7|
    NULL|8|
SELECT unnest([[[1, 2], [3]],[[4]]], recursive := true), unnest([[7, 8],[9]], recursive := true), unnest([5,6])
    INTEGER|INTEGER|INTEGER|
    1|7|5|
    2|8|6|
    3|9|5|
    4|7|5|
    NULL|8|6|
    NULL|9|5|
    NULL|NULL|6|
    NULL|NULL|6|
SELECT unnest([[1, 2], [3]], recursive := true), unnest([[1, 2], [3]])
    INTEGER|INTEGER[]|
    1|[1, 2]|
    2|[3]|
    3|[1, 2]|
    NULL|[3]|
SELECT unnest([{a:[1,2], b:{c:1}}], recursive := true)
    INTEGER[]|INTEGER|
    [1, 2]|1|
SELECT q25, q50, q75, avg, std FROM (SUMMARIZE VALUES (1::DOUBLE), ('inf'::DOUBLE), ('nan'::DOUBLE))
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    1.0|1.0|1.0|nan|nan|
SELECT INTERVAL '2' MILLENNIA, INTERVAL 2 MILLENNIUM, INTERVAL 2 CENTURIES
    INTERVAL|INTERVAL|INTERVAL|
    2000 years|2000 years|200 years|
SELECT INTERVAL '1-2' YEAR TO MONTH
    error|
SELECT INTERVAL '2' DAY TO SECOND
    error|
SELECT INTERVAL '2' ms
    INTERVAL|
    00:00:02|
SELECT INTERVAL '2 days' hour
    error|
SELECT INTERVAL 2
    error|
SELECT INTERVAL (2)
    error|
SELECT INTERVAL 1.5 YEAR, INTERVAL 1.5 DAY, INTERVAL '1.5' HOUR, INTERVAL 1.5 MINUTE
    INTERVAL|INTERVAL|INTERVAL|INTERVAL|
    1 year|1 day|01:00:00|00:01:00|
SELECT 1::INT ARRAY
    error|
SELECT (7,), typeof((7,))
    TUPLE(INTEGER)|VARCHAR|
    (7,)|TUPLE(INTEGER)|
SELECT 1 IN ()
    BOOLEAN|
    false|
SELECT 1 IN (1,)
    BOOLEAN|
    true|
SELECT count(DISTINCT *) FROM range(3)
    error|
SELECT count(DISTINCT) FROM range(3)
    error|
SELECT row_number(*) OVER (), pi(*)
    BIGINT|DOUBLE|
    1|3.141592654|
SELECT sum(*) FROM range(3)
    error|
SELECT count(* ORDER BY range) FROM range(3)
    error|
SELECT abs(DISTINCT 1)
    error|
SELECT 1 WHERE 0 < 5 < 3
    error|
SELECT 1 = 1 = true
    error|
SELECT 1 < 2 = true
    error|
SELECT 1 IS NULL IS NULL
    BOOLEAN|
    false|
SELECT 1 IN (1) IN (true)
    BOOLEAN|
    true|
SELECT 1 IS DISTINCT FROM 2 IS DISTINCT FROM true
    error|
SELECT 1 = ANY ([1]) = true
    BOOLEAN|
    true|
SELECT -2 ** 2, -2 ^ 2, 2 ^ 3 ^ 2, - 2::VARCHAR::INT, 2 * -3 ** 2, ~1 + 1, ~1 * 2
    DOUBLE|DOUBLE|DOUBLE|INTEGER|DOUBLE|INTEGER|INTEGER|
    4|4|64|-2|18|-3|-3|
SELECT +'a'
    error|
SELECT NOT 1 IS NULL, NULL = NULL IS NULL, NULL IS NULL = false
    BOOLEAN|BOOLEAN|BOOLEAN|
    true|true|false|
SELECT 'ab' ~ 'a', 'ab' !~ 'a'
    BOOLEAN|BOOLEAN|
    true|false|
SELECT 1 <-> 2
    error|
SELECT 'a' 'b'
    error|
SELECT 1 'b'
    error|
SELECT 1a
    INTEGER|
    1|
SELECT 1e
    error|
SELECT 1_000, 1__0
    INTEGER|INTEGER|
    1000|1|
SELECT 1 day
    error|
SELECT 1 filter
    error|
SELECT 1 over
    error|
SELECT 1 escape
    error|
SELECT 1 to
    error|
SELECT g 'a' FROM items
    error|
SELECT DATE '2020-01-01' year
    error|
SELECT ARRAY(SELECT g FROM items ORDER BY v DESC)
    INTEGER[]|
    [3, 2, 2, 1]|
SELECT ARRAY(SELECT range FROM range(300000) ORDER BY range DESC)[1]
    BIGINT|
    299999|
SELECT (1,2) = (SELECT 1,2)
    error|
FROM (SELECT 1 a) NATURAL JOIN (SELECT 2 b)
    error|
FROM (SELECT 1 a) x JOIN (SELECT 1 a) y USING (a, a)
    INTEGER|
    1|
FROM (SELECT 1 a) x JOIN (SELECT 1 a) y USING ()
    error|
FROM (SELECT 1 a) x NATURAL CROSS JOIN (SELECT 1 a) y
    error|
FROM (SELECT 1 a) x NATURAL
    error|
FROM (SELECT 1 a) x ASOF
    error|
SELECT g FROM items ORDER BY g LIMIT 1 FETCH FIRST 2 ROWS ONLY
    error|
SELECT g FROM items ORDER BY g FETCH FIRST ROW ONLY
    INTEGER|
    1|
SELECT g FROM items ORDER BY g LIMIT 1.6
    INTEGER|
    1|
    2|
SELECT count(*) OVER (ORDER BY g ROWS BETWEEN UNBOUNDED PRECEDING AND -1 FOLLOWING) FROM items
    error|
SELECT count(*) OVER (w ROWS 1 PRECEDING) FROM items WINDOW w AS (ORDER BY g ROWS 2 PRECEDING)
    error|
SELECT count(*) OVER (w PARTITION BY k) FROM items WINDOW w AS (ORDER BY g)
    BIGINT|
    1|
    1|
    1|
    2|
SELECT count(*) OVER (ORDER BY 1 DESC), sum(v) OVER (PARTITION BY 1) FROM items
    BIGINT|HUGEINT|
    4|26|
    4|26|
    4|26|
    4|26|
SELECT list(v ORDER BY 'x' DESC) FROM items
    error|
SELECT quantile_cont(v, 0.25 ORDER BY g DESC), quantile_disc(v, 0.25 ORDER BY g DESC), quantile_cont(v, 0.25 ORDER BY g, v DESC), quantile(v, 0.25 ORDER BY v DESC), median(v ORDER BY v DESC), quantile_cont(v, 0.25 ORDER BY v DESC, g) FROM items
    DOUBLE|INTEGER|DOUBLE|INTEGER|DOUBLE|DOUBLE|
    7.25|8|5.75|5|6.5|5.75|
SELECT quantile_cont(v, -0.25 ORDER BY v DESC), approx_quantile(v, 0.25 ORDER BY v DESC) FROM items
    error|
SELECT quantile_cont(v, 0.25 ORDER BY v DESC) OVER () FROM items
    DOUBLE|
    5.75|
    5.75|
    5.75|
    5.75|
SELECT percentile_cont(-0.25) WITHIN GROUP (ORDER BY v) FROM items
    error|
SELECT percentile_cont(0.25 ORDER BY v) FROM items
    error|
SELECT mode(g) WITHIN GROUP (ORDER BY v) FROM items
    error|
SELECT list_reduce(NULL::INT[], lambda a, x: a + x, 9), list_reduce([1], lambda a, x: true, false), list_reduce([]::INT[], lambda a, x: a + x, 9), list_reduce([1], lambda a, x: a + x, NULL)
    INTEGER|BOOLEAN|INTEGER|INTEGER|
    NULL|true|9|NULL|
SELECT list_reduce([1,2], lambda a, x: a || x, ''), list_reduce([1,2], lambda a, x: a > x), list_reduce([1,2], lambda a, x: a / x, 1), list_reduce([1,2], lambda a, x: a / x)
    VARCHAR|INTEGER|DOUBLE|DOUBLE|
    12|0|0.5|0.5|
SELECT list_reduce([1,2], lambda a, x: a AND x > 0, true), list_reduce([1,2], lambda a, x: list_append(a, x), []::INT[])
    BOOLEAN|INTEGER[]|
    true|[1, 2]|
SELECT list_transform([1], lambda x: sum(x))
    error|
SELECT list_transform([1], lambda x: sum(x) OVER ())
    error|
SELECT g + 1 AS y, list_transform([1], lambda g: g + y) FROM items
    INTEGER|INTEGER[]|
    2|[3]|
    3|[4]|
    3|[4]|
    4|[5]|
SELECT list_transform([1], lambda x: x + v) FROM items GROUP BY g
    error|
SELECT list_transform([1], lambda x, x: x)
    error|
SELECT "not"(), "isnull"(1,2), "and"()
    error|
SELECT "in"()
    error|
SELECT struct_pack(a < 1)
    error|
SELECT round(g := 1) FROM items
    error|
SELECT struct_extract({a:1}, 'a') , {a:1}.a
    INTEGER|INTEGER|
    1|1|
SELECT 1 WHERE NULL IS UNKNOWN
    INTEGER|
    1|
SELECT 1 GROUP BY 'x'
    INTEGER|
    1|
SELECT sum(v) FROM items GROUP BY ALL GROUP BY g
    error|
SELECT DISTINCT ON () g FROM items
    error|
SELECT g FROM items GROUP BY ROLLUP ()
    error|
SELECT g FROM items GROUP BY GROUPING SETS ()
    error|
SELECT DISTINCT g FROM items ORDER BY v DESC
    INTEGER|
    3|
    2|
    1|
CREATE TABLE weights AS SELECT * FROM (VALUES (1,10),(4,40),(NULL,0)) items(g,w)
SELECT list_reduce([1,2], lambda a, x: a AND x > 0, true), list_reduce([1,2], lambda a, x: list_append(a, x), []::INT[]), list_reduce([1,2], lambda a, x: list_append(a, x), [])
    BOOLEAN|INTEGER[]|INTEGER[]|
    true|[1, 2]|[1, 2]|
SELECT list_reduce(l, lambda a, x, i: a + x * i + c, c) FROM (VALUES ([1,2,3], 10), ([], 20), (NULL, 30), ([5], NULL), ([7], 1)) t(l, c)
    BIGINT|
    20|
    54|
    9|
    NULL|
    NULL|
SELECT percentile_cont(0) WITHIN GROUP (ORDER BY v DESC), percentile_disc([0, 0.3, 1]) WITHIN GROUP (ORDER BY v DESC), mode() WITHIN GROUP (ORDER BY v DESC) FROM items
    DOUBLE|INTEGER[]|INTEGER|
    8|[8, 7, 5]|8|
SELECT sum(v ORDER BY abs(v))::BIGINT FROM (VALUES (9007199254740992::DOUBLE), (1), (1)) t(v)
    BIGINT|
    9007199254740994|
SELECT percentile_disc(0.5) WITHIN GROUP (ORDER BY 1), percentile_disc(0.5) WITHIN GROUP (ORDER BY k NULLS FIRST) FILTER (v > 5) FROM items
    INTEGER|VARCHAR|
    1|p|
SELECT g, ARRAY(SELECT v FROM items x WHERE x.g <= items.g ORDER BY v DESC) FROM items
    INTEGER|INTEGER[]|
    1|[5]|
    2|[7, 6, 5]|
    2|[7, 6, 5]|
    3|[8, 7, 6, 5]|
SELECT g, ARRAY(SELECT DISTINCT k FROM items x WHERE x.g <= items.g ORDER BY 1 DESC) FROM items
    INTEGER|VARCHAR[]|
    1|[p]|
    2|[q, p]|
    2|[q, p]|
    3|[q, p, NULL]|
SELECT g, ARRAY(SELECT v FROM items x WHERE x.g <= items.g ORDER BY -v LIMIT 2) FROM items
    INTEGER|INTEGER[]|
    1|[5]|
    2|[7, 6]|
    2|[7, 6]|
    3|[8, 7]|
SELECT g, ARRAY(SELECT v FROM items x WHERE x.g = items.g UNION ALL SELECT 6 ORDER BY 1 DESC) FROM items
    INTEGER|INTEGER[]|
    1|[6, 5]|
    2|[7, 6, 6]|
    2|[7, 6, 6]|
    3|[8, 6]|
SELECT g, (SELECT list(v) FROM (SELECT v FROM items x WHERE x.g <= items.g ORDER BY v DESC)) FROM items
    INTEGER|INTEGER[]|
    1|[5]|
    2|[7, 6, 5]|
    2|[7, 6, 5]|
    3|[8, 7, 6, 5]|
SELECT g, (SELECT first(v) FROM (SELECT v FROM items x WHERE x.g <= items.g ORDER BY v DESC)) FROM items
    INTEGER|INTEGER|
    1|5|
    2|7|
    2|7|
    3|8|
SELECT a, b, count(*) FROM (SELECT g a, g b FROM weights) GROUP BY ROLLUP(a, b)
    INTEGER|INTEGER|BIGINT|
    1|1|1|
    1|NULL|1|
    4|4|1|
    4|NULL|1|
    NULL|NULL|1|
    NULL|NULL|1|
    NULL|NULL|3|
SELECT (SELECT count(*) FILTER (items.g > 1)) FROM items
    BIGINT|
    3|
SELECT (SELECT sum(items.g) FILTER (w > 1) FROM weights) FROM items
    HUGEINT|
    2|
    4|
    4|
    6|
SELECT (SELECT first(items.g ORDER BY w) FROM weights) FROM items
    INTEGER|
    1|
    2|
    2|
    3|
SELECT (SELECT sum(items.g + (SELECT 1))) FROM items
    HUGEINT|
    12|
SELECT (SELECT sum((SELECT items.g))) FROM items
    HUGEINT|
    1|
    2|
    2|
    3|
SELECT (SELECT sum(items.g) FROM weights LIMIT 1) FROM items
    HUGEINT|
    8|
SELECT (SELECT s FROM (SELECT sum(items.g) s)) FROM items
    HUGEINT|
    8|
SELECT (SELECT max(sum(items.g) + w) FROM weights) FROM items
    HUGEINT|
    48|
SELECT g FROM items WHERE g = (SELECT max(items.g))
    error|
SELECT (SELECT 1 FROM weights WHERE w = sum(items.g) + 2) FROM items
    INTEGER|
    1|
SELECT (SELECT (SELECT sum(items.g))) FROM items
    HUGEINT|
    8|
FROM items, LATERAL (SELECT sum(items.g))
    error|
SELECT (FROM weights, LATERAL (SELECT sum(items.g) s) SELECT max(s)) FROM items
    HUGEINT|
    8|
SELECT * FROM items FULL JOIN weights USING (g) FULL JOIN (SELECT 9 g) z USING (g)
    INTEGER|VARCHAR|INTEGER|INTEGER|
    1|p|5|10|
    2|p|7|NULL|
    2|q|6|NULL|
    3|NULL|8|NULL|
    4|NULL|NULL|40|
    9|NULL|NULL|NULL|
    NULL|NULL|NULL|0|
SELECT items.*, weights.* FROM items FULL JOIN weights USING (g)
    INTEGER|VARCHAR|INTEGER|INTEGER|INTEGER|
    1|p|5|1|10|
    2|p|7|NULL|NULL|
    2|q|6|NULL|NULL|
    3|NULL|8|NULL|NULL|
    NULL|NULL|NULL|4|40|
    NULL|NULL|NULL|NULL|0|
SELECT * FROM items RIGHT JOIN (SELECT 1.5 g) USING (g)
    DECIMAL(2,1)|VARCHAR|INTEGER|
    1.5|NULL|NULL|
SELECT * FROM items JOIN (SELECT 1::BIGINT g) USING (g)
    INTEGER|VARCHAR|INTEGER|
    1|p|5|
SELECT * EXCLUDE (g) FROM items JOIN weights USING (g)
    VARCHAR|INTEGER|INTEGER|
    p|5|10|
SELECT * FROM (items JOIN weights ON items.g = weights.g) j
    INTEGER|VARCHAR|INTEGER|INTEGER|INTEGER|
    1|p|5|1|10|
SELECT g FROM items SEMI JOIN weights ON items.g = weights.g
    INTEGER|
    1|
SELECT * FROM items, weights JOIN weights z ON items.g = z.g
    INTEGER|VARCHAR|INTEGER|INTEGER|INTEGER|INTEGER|INTEGER|
    1|p|5|1|10|1|10|
    1|p|5|4|40|1|10|
    1|p|5|NULL|0|1|10|
SELECT * FROM items, weights RIGHT JOIN (SELECT 77 q) z ON weights.w = q
    INTEGER|VARCHAR|INTEGER|INTEGER|INTEGER|INTEGER|
    1|p|5|NULL|NULL|77|
    2|p|7|NULL|NULL|77|
    2|q|6|NULL|NULL|77|
    3|NULL|8|NULL|NULL|77|
SELECT * FROM items CROSS JOIN weights RIGHT JOIN (SELECT 77 q) z ON weights.w = q
    INTEGER|VARCHAR|INTEGER|INTEGER|INTEGER|INTEGER|
    NULL|NULL|NULL|NULL|NULL|77|
SELECT * FROM items, weights NATURAL JOIN (SELECT 10 w, 5 v)
    INTEGER|VARCHAR|INTEGER|INTEGER|INTEGER|INTEGER|
    1|p|5|1|10|5|
    2|p|7|1|10|5|
    2|q|6|1|10|5|
    3|NULL|8|1|10|5|
SELECT * FROM items LEFT JOIN weights ON random() < 2 AND items.g = weights.g
    INTEGER|VARCHAR|INTEGER|INTEGER|INTEGER|
    1|p|5|1|10|
    2|p|7|NULL|NULL|
    2|q|6|NULL|NULL|
    3|NULL|8|NULL|NULL|
SELECT count(*) BETWEEN 1000 AND 9000, count(DISTINCT a.range) FILTER (b.range IS NOT NULL) FROM range(100) a LEFT JOIN range(100) b ON random() < 0.5
    BOOLEAN|BIGINT|
    true|100|
SELECT count(DISTINCT r) FROM (SELECT unnest([1,2,3]), random() r)
    BIGINT|
    3|
SELECT count(DISTINCT r) FROM range(10) a, LATERAL (SELECT random() + a.range * 0 r)
    BIGINT|
    10|
SELECT count(DISTINCT (SELECT random() + a.range * 0)) FROM range(10) a
    BIGINT|
    10|
CREATE VIEW rv AS SELECT random() r
SELECT a.r = b.r FROM rv a, rv b
    BOOLEAN|
    false|
SELECT count(*) FROM range(1000) WHERE random() BETWEEN 0.6 AND 0.5
    BIGINT|
    0|
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 0.6 FROM r WHERE n < 3) FROM r
    INTEGER|
    1|
    2|
    3|
WITH RECURSIVE r(n) AS (SELECT NULL UNION SELECT 'a' FROM r) FROM r
    error|
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT a.n + b.n FROM r a, r b WHERE a.n < 5) FROM r
    INTEGER|
    1|
    2|
    4|
    8|
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT max(n) + 1 FROM r HAVING max(n) < 3) FROM r
    INTEGER|
    1|
    2|
    3|
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT (SELECT n + 1 FROM r) x WHERE x < 3) FROM r
    INTEGER|
    1|
    2|
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 2 UNION ALL SELECT 7) FROM r
    error|
WITH RECURSIVE items AS (SELECT 1 g UNION ALL SELECT 2 INTERSECT SELECT g FROM items) FROM items
    INTEGER|
    1|
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT count(*) + max(n) FROM r GROUP BY ROLLUP(n) HAVING max(n) < 3) FROM r
    INTEGER|
    1|
    2|
    2|
    4|
    4|
WITH items AS (SELECT g + 1 g FROM items) FROM items
    INTEGER|
    2|
    3|
    3|
    4|
WITH items AS (SELECT 1) FROM main.items
    INTEGER|VARCHAR|INTEGER|
    1|p|5|
    2|p|7|
    2|q|6|
    3|NULL|8|
WITH a AS (FROM b), b AS (SELECT 1) FROM a
    error|
WITH a AS (SELECT nothing) SELECT 1
    INTEGER|
    1|
SELECT (SELECT 1 LIMIT items.g) FROM items
    error|
SELECT (WITH c AS (SELECT items.g x) SELECT (SELECT sum(x) FROM c, weights)) FROM items
    HUGEINT|
    3|
    6|
    6|
    9|
SELECT (WITH c AS (SELECT sum(items.g) x) SELECT x FROM c) FROM items
    HUGEINT|
    8|
SELECT 1 a UNION SELECT 'x' UNION SELECT 1.0
    VARCHAR|
    1|
    1.0|
    x|
SELECT 1 a UNION ALL SELECT 1.0 UNION ALL SELECT 'x'
    VARCHAR|
    1|
    1.0|
    x|
SELECT '01' UNION SELECT 1
    VARCHAR|
    01|
    1|
SELECT 1 a, 2 b UNION BY NAME SELECT 3 B ORDER BY b DESC
    INTEGER|INTEGER|
    NULL|3|
    1|2|
(SELECT g FROM items ORDER BY v DESC LIMIT 2) ORDER BY g
    INTEGER|
    2|
    3|
(SELECT -g AS g FROM items) ORDER BY g + 0
    INTEGER|
    -1|
    -2|
    -2|
    -3|
(SELECT g FROM items) ORDER BY v DESC
    INTEGER|
    3|
    2|
    2|
    1|
SELECT g, k FROM items UNION SELECT g, 'z' FROM weights ORDER BY ALL DESC
    INTEGER|VARCHAR|
    4|z|
    3|NULL|
    2|q|
    2|p|
    1|z|
    1|p|
    NULL|z|
SELECT items.g.abs(), (g).abs() FROM items
    INTEGER|INTEGER|
    1|1|
    2|2|
    2|2|
    3|3|
SELECT s.a.b, q.s.a.b, s.a['b'] FROM (SELECT {a: {b: 1}} s) q
    INTEGER|INTEGER|INTEGER|
    1|1|1|
SELECT q.a FROM (SELECT {a: 1} q, 2 a) q
    INTEGER|
    2|
SELECT j.a, j.b[0], q.j.a, j['a'], j->'b'->>0 FROM (SELECT '{"a":1,"b":[5]}'::JSON j) q
    JSON|JSON|JSON|JSON|VARCHAR|
    1|5|1|1|5|
SELECT (SELECT s.a FROM (SELECT {a: 1} s)) FROM (SELECT 2 a) s
    INTEGER|
    1|
SELECT (SELECT a FROM (SELECT 1)) , 5 a FROM (SELECT 2 a)
    INTEGER|INTEGER|
    2|5|
SELECT (SELECT (SELECT y)) FROM (SELECT 1 y) WHERE EXISTS (SELECT 3 y WHERE (SELECT y) = 3)
    INTEGER|
    1|
SELECT (SELECT y FROM (SELECT 1) WHERE y = 1) FROM (SELECT 1 y)
    INTEGER|
    1|
SELECT (SELECT 3 y WHERE y = 3) FROM (SELECT 1 y)
    INTEGER|
    3|
SELECT g + 10 AS v, sum(v) FROM items GROUP BY g HAVING v > 11
    INTEGER|HUGEINT|
    12|13|
    13|8|
SELECT g + 10 AS v FROM items QUALIFY row_number() OVER (ORDER BY v DESC) = 1 AND v > 0
    INTEGER|
    13|
SELECT -v AS v, row_number() OVER (ORDER BY v) r FROM items QUALIFY v < 0 OR r = 1
    INTEGER|BIGINT|
    -5|1|
SELECT rank() OVER (ORDER BY v) AS g FROM items QUALIFY g = 3
    BIGINT|
    4|
SELECT sum(v) AS v FROM items GROUP BY g HAVING v > 7 ORDER BY v + 0
    error|
SELECT sum(v) AS v FROM items GROUP BY g HAVING sum(v) > 7
    HUGEINT|
    13|
    8|
SELECT sum(v) AS v, v + 1 FROM items
    error|
SELECT g % 2 AS g, count(*) FROM items GROUP BY g
    INTEGER|BIGINT|
    0|2|
    1|1|
    1|1|
SELECT g % 2 AS g, count(*) FROM items GROUP BY 1 HAVING g = 1
    INTEGER|BIGINT|
    1|2|
SELECT g % 2 AS g, count(*) FROM items GROUP BY ALL HAVING g = 1
    INTEGER|BIGINT|
    1|2|
SELECT g FROM items GROUP BY g HAVING v > 5
    error|
SELECT g + sum(v) FROM items GROUP BY ALL
    error|
SELECT 1 FROM items GROUP BY ALL
    INTEGER|
    1|
    1|
    1|
    1|
SELECT 1, count(*) FROM items WHERE false GROUP BY ALL
    INTEGER|BIGINT|
    1|0|
SELECT 1, count(*) FROM items WHERE false GROUP BY 1
    INTEGER|BIGINT|
SELECT (g, k), count(*) FROM items GROUP BY (g, k)
    TUPLE(INTEGER, VARCHAR)|BIGINT|
    (1, p)|1|
    (2, p)|1|
    (2, q)|1|
    (3, NULL)|1|
SELECT g, k FROM items GROUP BY (1, 2)
    INTEGER|VARCHAR|
    1|p|
    2|p|
    2|q|
    3|NULL|
SELECT DISTINCT ON (g) v FROM items ORDER BY v DESC
    INTEGER|
    8|
    7|
    5|
SELECT DISTINCT ON (1) g, v FROM items ORDER BY 1, 2 DESC
    INTEGER|INTEGER|
    1|5|
    2|7|
    3|8|
SELECT g FROM items ORDER BY g LIMIT NULL OFFSET '1'
    INTEGER|
    2|
    2|
    3|
SELECT * FROM unnest([1,2]) WITH ORDINALITY x
    INTEGER|BIGINT|
    1|1|
    2|2|
SELECT * FROM unnest([{a:1}]) x
    STRUCT(a INTEGER)|
    {'a': 1}|
SELECT * FROM range(NULL)
    BIGINT|
SELECT * FROM generate_series(1, 3, 0)
    error|
SELECT lag(g, 1, 1.5) OVER (ORDER BY v), lead(k, 1, 5) OVER (ORDER BY v) FROM items
    INTEGER|VARCHAR|
    1|p|
    2|5|
    2|NULL|
    2|q|
SELECT sum(v) OVER (ORDER BY g RANGE BETWEEN 0.5 PRECEDING AND 1.5 FOLLOWING), sum(v) OVER (ORDER BY v ROWS 1.5 PRECEDING) FROM items
    HUGEINT|HUGEINT|
    18|5|
    21|11|
    21|18|
    8|21|
SELECT sum(v) OVER (ORDER BY g RANGE -1 PRECEDING) FROM items
    error|
SELECT count(*) OVER (ORDER BY x RANGE BETWEEN 1 PRECEDING AND 1 FOLLOWING) FROM (VALUES (9223372036854775807), (-9223372036854775808)) t(x)
    error|
SELECT sum(v) OVER (ORDER BY ALL) FROM items
    error|
SELECT sum(v) OVER (GROUPS 1 PRECEDING) FROM items
    HUGEINT|
    26|
    26|
    26|
    26|
SELECT trim(BOTH 'x' FROM 'xax'), trim(LEADING FROM ' a '), substring('abc' FROM 2 FOR 1), position('b' IN 'abc'), extract('year' FROM DATE '2020-01-01')
    VARCHAR|VARCHAR|VARCHAR|BIGINT|BIGINT|
    a|a |b|2|2020|
SELECT 'a' NOT SIMILAR TO 'b', 1 NOT BETWEEN 2 AND 3, NULL IS NOT TRUE, 2 IS TRUE, 'ab' ~ 'a' || 'b', 'a' || 1 | 2, 1 = 2 NOT NULL
    BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|VARCHAR|BOOLEAN|
    true|true|true|true|true|a3|true|
SELECT 1 IN [1, NULL], 2 IN [1, NULL], 2 NOT IN [1, NULL], 2 = ANY([1, NULL]), 2 = ANY(NULL::INT[]), 2 <> ALL(NULL::INT[]), 'a' IN 'abc', 1 IN MAP {1: 2}
    BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|
    true|false|true|NULL|false|true|true|true|
SELECT 1 IN ([1]), [1] IN ([1])
    error|
SELECT 1 IN ((SELECT g FROM weights)), 4 IN ((SELECT max(g) FROM weights), 2), (SELECT 1) + 1, ((SELECT 1) + 1) * 2
    BOOLEAN|BOOLEAN|INTEGER|INTEGER|
    true|true|2|4|
SELECT 1 = ANY(SELECT [1, 2])
    error|
SELECT 1 BETWEEN 0.5 AND '2', '10' BETWEEN 2 AND '3'
    BOOLEAN|BOOLEAN|
    true|false|
SELECT CASE '01' WHEN 1 THEN 'a' WHEN '1' THEN 'b' END, CASE NULL WHEN NULL THEN 1 ELSE 2 END
    VARCHAR|INTEGER|
    a|2|
SELECT [x FOR x IN [1, 2, 3] IF x > 1], [1,2,3][:2], [1,2,3][2:], 'abc'[:], [1,2,3][:-1]
    INTEGER[]|INTEGER[]|INTEGER[]|VARCHAR|INTEGER[]|
    [2, 3]|[1, 2]|[2, 3]|abc|[1, 2, 3]|
SELECT -2147483648, typeof(-2147483648), -9223372036854775808, - -1, -1::UTINYINT
    error|
SELECT 1.e1, .5e1, 1.::INT, 1_0.0_1
    DOUBLE|DOUBLE|INTEGER|DECIMAL(4,2)|
    1E+1|5|1|10.01|
SELECT E'\'a\\', e'\q', 'a''b', "a""b" FROM (SELECT 1 "a""b")
    VARCHAR|VARCHAR|VARCHAR|INTEGER|
    'a\|q|a'b|1|
SELECT 1 /* a /* b */ c */ + 1 -- x
    INTEGER|
    2|
SELECT 1 --1
    INTEGER|
    1|
SELECT 'a' || 'b' = 'ab' IS TRUE, NOT true AND false, 1 + 2 :: VARCHAR :: INT
    BOOLEAN|BOOLEAN|INTEGER|
    true|false|3|
SELECT "İ", i FROM (SELECT 1 "İ", 2 i)
    INTEGER|INTEGER|
    1|2|
UPDATE items SET v = 1, v = 2
    error|
UPDATE items SET v = sum(v)
    error|
UPDATE items SET v = rank() OVER ()
    error|
UPDATE items SET v = unnest([1,2])
    error|
DELETE FROM items WHERE unnest([true])
    error|
INSERT INTO items (g, g) VALUES (1, 2)
    error|
INSERT INTO items VALUES (unnest([1]), 'a', 1)
    error|
CREATE TABLE d2 (a INT PRIMARY KEY, b INT PRIMARY KEY)
    error|
CREATE TABLE d3 (a INT, PRIMARY KEY ())
    error|
CREATE TABLE d4 ()
    error|
CREATE OR REPLACE TABLE IF NOT EXISTS d6 (a INT)
    error|
CREATE UNIQUE INDEX i ON items ()
    error|
SELECT $0
    error|
VALUES (1), (DEFAULT)
    error|
SELECT x IN (SELECT 1) AS k, count(*) FROM range(3) t(x) GROUP BY k ORDER BY k
    BOOLEAN|BIGINT|
    false|2|
    true|1|
SELECT EXISTS (SELECT 1 WHERE x = 1), count(*) FROM range(3) t(x) GROUP BY 1 ORDER BY 1
    BOOLEAN|BIGINT|
    false|2|
    true|1|
SELECT x >= ALL (SELECT 1) AS k, count(*) FROM range(3) t(x) GROUP BY k ORDER BY k
    BOOLEAN|BIGINT|
    false|1|
    true|2|
SELECT unnest([5, 6]) AS k, count(*) GROUP BY k
    INTEGER|BIGINT|
    5|1|
    6|1|
SELECT unnest([1, 2]) AS a, unnest([10, 20]) AS b, count(*) GROUP BY a
    INTEGER|INTEGER|BIGINT|
    1|10|1|
    1|20|1|
    2|10|1|
    2|20|1|
SELECT rank() OVER () QUALIFY unnest([true])
    error|
SELECT grouping(x) FROM range(2) t(x)
    error|
SELECT (SELECT grouping(x)) FROM range(2) t(x)
    error|
SELECT x + 1 AS k, (SELECT k + 1) FROM range(2) t(x) GROUP BY k
    BIGINT|BIGINT|
    1|2|
    2|3|
SELECT x + 1 AS k, (SELECT (SELECT k)) FROM range(2) t(x)
    BIGINT|BIGINT|
    1|1|
    2|2|
SELECT quantile_cont(x, 0.25 ORDER BY x DESC), quantile_disc(x, 0.25 ORDER BY x DESC) FROM range(5) t(x)
    DOUBLE|BIGINT|
    3|3|
SELECT percentile_cont(0) WITHIN GROUP (ORDER BY x DESC), percentile_disc(0) WITHIN GROUP (ORDER BY x DESC) FROM range(5) t(x)
    DOUBLE|BIGINT|
    4|4|
SELECT mode() WITHIN GROUP (ORDER BY x DESC) FROM (VALUES (1), (2)) t(x)
    INTEGER|
    2|
SELECT 'all' AS label, coalesce(label, 'total'), count(*) FROM range(2) GROUP BY ROLLUP (label)
    VARCHAR|VARCHAR|BIGINT|
    NULL|total|2|
    all|all|2|
PIVOT (VALUES ('p', 1), ('q', 2)) t(k, v) USING sum(v)
    HUGEINT|
    3|
PIVOT items ON k USING nullif(count(*), 1) GROUP BY g
    INTEGER|BIGINT|BIGINT|
    1|NULL|0|
    2|NULL|NULL|
    3|0|0|
PIVOT items ON k IN ('p', 'p') USING sum(v)
    error|
SELECT avg FROM (SUMMARIZE SELECT TIMESTAMPTZ '2020-01-01' AS z)
    VARCHAR|
    2020-01-01 00:00:00+00|
SELECT count(*) FROM (SELECT random() AS r FROM range(1000) WHERE r > 0.9) WHERE r <= 0.9
    error|
SELECT ARRAY(SELECT 1, 2)
    error|
SELECT ARRAY(SELECT 1 WHERE false)
    INTEGER[]|
    []|
SELECT DISTINCT ON (true) g FROM items
    error|
SELECT count(*) OVER (w ORDER BY g) FROM items WINDOW w AS (ORDER BY g DESC)
    error|
SELECT count(*) OVER (w PARTITION BY g) FROM items WINDOW w AS (PARTITION BY k)
    error|
SELECT count(*) OVER w FROM items WINDOW w AS (), W AS (ORDER BY g)
    error|
SELECT count(*) OVER (ORDER BY g ROWS 1 FOLLOWING) FROM items
    error|
SELECT count(*) OVER (ORDER BY g ROWS BETWEEN CURRENT ROW AND 1 PRECEDING) FROM items
    error|
WITH c AS (SELECT 1), c AS (SELECT 2) FROM c
    error|
SELECT * EXCLUDE (g) REPLACE (1 AS g) FROM items
    error|
SELECT * FROM items i('')
    error|
SELECT DATE '2020-01-01' + 1 month
    error|
SELECT s IN (9, 11), s NOT IN (9, 11) FROM (VALUES ('09')) t(s)
    BOOLEAN|BOOLEAN|
    true|false|
SELECT a FROM VALUES (1), (2) t(a)
    INTEGER|
    1|
    2|
DESCRIBE FROM items PIVOT (sum(v) FOR (g, k) IN ((1, 'p'), (2, 'q')))
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    1_p|HUGEINT|YES|NULL|NULL|NULL|
    2_q|HUGEINT|YES|NULL|NULL|NULL|
DESCRIBE SELECT * FROM (SELECT 1 x, 2 x, 3 x) t(a)
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    a|INTEGER|YES|NULL|NULL|NULL|
    x_1|INTEGER|YES|NULL|NULL|NULL|
    x|INTEGER|YES|NULL|NULL|NULL|
DESCRIBE SELECT x, X FROM (SELECT g x FROM items)
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    x|INTEGER|YES|NULL|NULL|NULL|
    x|INTEGER|YES|NULL|NULL|NULL|
DESCRIBE SELECT * AS z FROM items
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    z|INTEGER|YES|NULL|NULL|NULL|
    z|INTEGER|YES|NULL|NULL|NULL|
    z|VARCHAR|YES|NULL|NULL|NULL|
SELECT DISTINCT ON (g) v FROM items ORDER BY items.* DESC
    INTEGER|
    8|
    7|
    5|
SELECT 1 < 2 true
    error|
SELECT list_reduce([0], lambda x, y: x > 3, 3.1)
    error|
SELECT (1, 2) UNION SELECT 1
    error|
SELECT DATE '2020-01-01' UNION ALL SELECT 1
    error|
