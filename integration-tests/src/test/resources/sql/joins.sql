SELECT t.id, u.id FROM t JOIN u USING (big)
    INTEGER|INTEGER|
    447 rows, e73049f1bdf331f5c672c52ec6554fba|
SELECT * FROM v LEFT JOIN u USING (a, b)
    INTEGER|INTEGER|SMALLINT|BIGINT|DECIMAL(9,2)|DOUBLE|VARCHAR|VARCHAR|DATE|BOOLEAN|INTEGER|BIGINT|DECIMAL(9,2)|DOUBLE|VARCHAR|VARCHAR|DATE|BOOLEAN|
    13 rows, a6e6a87a36833682d77fa30ea222754d|
SELECT * FROM v FULL JOIN (SELECT w, id AS other FROM u) USING (w)
    INTEGER|INTEGER|SMALLINT|BIGINT|DECIMAL(9,2)|DOUBLE|VARCHAR|VARCHAR|DATE|BOOLEAN|INTEGER|
    311 rows, e762a7c3a6908e4d581cf6d4b73cdfe8|
SELECT a, v.a, q.a FROM v RIGHT JOIN (SELECT a + 1 AS a FROM v) q USING (a)
    INTEGER|INTEGER|INTEGER|
    16 rows, a85f1bf77f0ea8d362f2d0e87a91ccf5|
SELECT * FROM v NATURAL JOIN (SELECT id, 1 AS one FROM u)
    INTEGER|INTEGER|SMALLINT|BIGINT|DECIMAL(9,2)|DOUBLE|VARCHAR|VARCHAR|DATE|BOOLEAN|INTEGER|
    0|0|38|-209997629|6.63|60.375|ab|ébb04af0f7ecaee4|1969-06-01|NULL|1|
    10|NULL|5|588004765|96.26|75.875|ab|éf197002b9a0|1969-06-05|true|1|
    11|1|22|-454998364|125.93|NULL|Жук|é8b40665547|1969-06-04|NULL|1|
    1|2|21|1011006034|83.61|52.125|a rather long string|é303ed4c69846ab36c|1969-06-03|false|1|
    2|NULL|28|1381007144|13.50|72.875|NULL|é168908dd3227b8358eababa07f|1969-06-02|false|1|
    3|-1|0|490004471|60.22|8.25||ébad5f33780c42f2588878a9d07405|1969-06-06|false|1|
    4|0|23|341004024|55.55|22.375|NULL|NULL|1969-06-06|false|1|
    5|0|17|1466007399|NULL|-17.25|a rather long strinG|é3a0772443a073914129|1969-06-06|false|1|
    6|2|5|-366998100|36.02|68.875|ab|éa5cdd4aa0048b187f|1969-06-05|false|1|
    7|NULL|29|1512007537|35.68|56.125|Жук|é0f2c9a93eea6f38fabb3acb1c3|1969-06-04|false|1|
    8|-2|31|664004993|59.19|0|NULL|é6766|NULL|true|1|
    9|2|23|-426998280|35.56|20.75|a|é1abb1e1ea5f481b589d|1969-06-08|false|1|
SELECT u.id, v.id FROM u LEFT JOIN v ON u.a = v.a AND u.b > v.b AND v.f WHERE v.id IS NULL OR u.f
    INTEGER|INTEGER|
    298 rows, aa74ea1281cb76cb7eb4074c46c56cff|
SELECT u.id, v.id FROM u FULL JOIN v ON u.m < v.x - 100
    INTEGER|INTEGER|
    373 rows, 6080be9979ac0262420fad04f63d1a16|
SELECT count(*), sum(t.id) FROM t JOIN u ON t.x / t.a = u.x / u.a
    BIGINT|HUGEINT|
    14600|34802117|
SELECT count(*) FROM t JOIN u ON t.m = u.id AND t.s IS NOT DISTINCT FROM u.s
    BIGINT|
    1|
SELECT id FROM u SEMI JOIN v USING (b)
    INTEGER|
    61 rows, 5d232a2eeda0fd98901affc600f011e8|
SELECT id FROM v ANTI JOIN t ON v.w = t.w AND t.id > 2000
    INTEGER|
    2|
    3|
    4|
    9|
SELECT count(*) FROM u, v, e
    BIGINT|
    0|
SELECT u.id FROM u LEFT JOIN e USING (a) LIMIT 500
    INTEGER|
    300 rows, 2c745a0443d4c56d13a58493d8d9656b|
-- Runtime filters must stop at outer joins and limits
SELECT t.id, u.id, v.id FROM t LEFT JOIN u ON t.big = u.big JOIN v ON coalesce(u.a, 1) = v.a WHERE t.id < 300
    INTEGER|INTEGER|INTEGER|
    303 rows, 183af820d303897e07a6655d4c17f38b|
SELECT count(*) FROM (SELECT * FROM t ORDER BY big, id LIMIT 100) q JOIN v USING (b)
    BIGINT|
    30|
SELECT count(*), sum(n) FROM (SELECT b, count(*) n FROM t GROUP BY b) q JOIN v USING (b) JOIN u ON u.b = q.b
    BIGINT|HUGEINT|
    73|9104|
SELECT count(*) FROM t p, t q, u, v WHERE p.id = q.id AND q.id = u.id AND u.a = v.a AND p.a = p.b AND ((u.f AND v.b > 3) OR (NOT u.f AND v.b < 9))
    BIGINT|
    0|
SELECT count(*) FROM v a, v b, v c, v d, v e, v f, v g, v h, v i, v j, v k WHERE a.id = b.id AND b.b = c.b AND c.id = d.id AND d.id = e.id AND e.a = f.a AND f.id = g.id AND g.id = h.id AND h.id = i.id AND i.id = j.id AND j.id < k.id
    BIGINT|
    192|
SELECT a FROM u JOIN v ON u.id = v.id
    error|
-- A small side with one row for each key of a range, out of order
SELECT t.id, r.w, r.f FROM t JOIN (SELECT id * 7 % 300 AS k, w, f FROM u) r ON t.id % 400 = r.k
    INTEGER|VARCHAR|BOOLEAN|
    3800 rows, a2cab9211aaa28fd3673a8b6550c3072|
SELECT t.id, r.k, r.x FROM t FULL JOIN (SELECT id * 7 % 300 AS k, x FROM u) r ON t.id % 250 = r.k AND t.x < r.x
    INTEGER|INTEGER|DOUBLE|
    5068 rows, 7cd7279d81df613bca64cc8775626c33|
SELECT k, m FROM (SELECT id * 7 % 300 AS k, m FROM u) r WHERE NOT EXISTS (FROM t WHERE t.id % 350 = r.k AND t.m > r.m + 100)
    INTEGER|DECIMAL(9,2)|
    179 rows, 9dce68d5dc3c6dca39025494ab7955e7|

-- Joins that can be dropped, bounded or grouped first
SELECT u.id FROM u LEFT JOIN (SELECT a, b, count(*) FROM t GROUP BY ALL) g ON g.a = u.a AND g.b = u.b
    INTEGER|
    300 rows, 2c745a0443d4c56d13a58493d8d9656b|
SELECT count(*) FROM u LEFT JOIN (SELECT a, b, count(*) FROM t GROUP BY ALL) g ON g.a = u.a
    BIGINT|
    10674|
SELECT count(*) FROM u LEFT JOIN (SELECT a // 2 AS half FROM t GROUP BY a) g ON half = u.a
    BIGINT|
    409|
SELECT count(*), sum(t.id) FROM t JOIN v ON t.w < v.w AND t.x >= v.x
    BIGINT|HUGEINT|
    6672|16443060|
SELECT count(*), count(t.id) FROM t RIGHT JOIN v ON t.id < v.a
    BIGINT|BIGINT|
    15|7|
SELECT t.f, u.s, count(*), sum(t.m), avg(t.b), max(t.w), count(t.x) FILTER (WHERE t.b < 9) FROM t JOIN u ON t.a = u.a GROUP BY ALL
    BOOLEAN|VARCHAR|BIGINT|DECIMAL(38,2)|DOUBLE|VARCHAR|BIGINT|
    21 rows, 7647d7d25b3a378c790541693bebd841|
SELECT count(*), sum(u.big), min(u.d) FROM t JOIN u ON t.a IS NOT DISTINCT FROM u.a AND t.f <> u.f
    BIGINT|HUGEINT|DATE|
    61218|30295368315112|1969-06-03|
SELECT count(*), sum(t.m) FROM t JOIN u ON t.a = u.a + 50
    BIGINT|DECIMAL(38,2)|
    0|NULL|
SELECT v.id, count(*), sum(t.b) FROM t JOIN u ON t.b = u.b JOIN v ON u.a = v.a GROUP BY ALL
    INTEGER|BIGINT|HUGEINT|
    0|4416|72922|
    11|4552|84216|
    1|4239|81677|
    3|4533|84270|
    4|4416|72922|
    5|4416|72922|
    6|4239|81677|
    8|4379|82000|
    9|4239|81677|
SELECT t.a + u.a, count(*) FROM t, u GROUP BY ALL
    INTEGER|BIGINT|
    14 rows, 540529ee2ca8ecb8dd8663641ec94c08|
SELECT count(*) FROM (SELECT DISTINCT u.id FROM t FULL JOIN u ON t.id = u.id + 4900 LIMIT 250)
    BIGINT|
    250|
SELECT count(*), count(DISTINCT w) FROM (SELECT DISTINCT w FROM t WHERE w IS NOT NULL LIMIT 70)
    BIGINT|BIGINT|
    70|70|
