CREATE TABLE words AS FROM (VALUES (1, 'ab'), (2, 'AB'), (3, 'Cd'), (4, 'b'), (5, NULL), (6, 'cD'), (7, 'Éa'), (8, 'Zz'), (9, 'aa')) v(id, s)
CREATE VIEW folded AS SELECT id, s COLLATE NOCASE AS s FROM words
-- Predicates
SELECT id, s = 'aB', s > 'B', s IN ('CD', 'x'), s BETWEEN 'AB' AND 'B', s LIKE 'c%', s IS DISTINCT FROM 'zZ', CASE s WHEN 'Ab' THEN 1 END FROM folded ORDER BY id
    INTEGER|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|INTEGER|
    1|true|false|false|true|false|true|1|
    2|true|false|false|true|false|true|1|
    3|false|true|true|false|true|true|NULL|
    4|false|false|false|true|false|true|NULL|
    5|NULL|NULL|NULL|NULL|NULL|true|NULL|
    6|false|true|true|false|true|true|NULL|
    7|false|true|false|false|false|true|NULL|
    8|false|true|false|false|false|false|NULL|
    9|false|false|false|false|false|true|NULL|
SELECT id, contains(s, 'D'), starts_with(s, 'A'), instr(s, 'B'), length(s), s COLLATE NOACCENT = 'Ea' FROM folded ORDER BY id
    INTEGER|BOOLEAN|BOOLEAN|BIGINT|BIGINT|BOOLEAN|
    1|false|true|2|2|false|
    2|false|true|2|2|false|
    3|true|false|0|2|false|
    4|false|false|1|1|false|
    5|NULL|NULL|NULL|NULL|NULL|
    6|true|false|0|2|false|
    7|false|false|0|2|true|
    8|false|false|0|2|false|
    9|false|true|0|2|false|
SELECT id, substr(s, 1, 1) = 'A', trim(s) = 'CD', coalesce(s, 'n') = 'N', (s || 'x') = 'ABX' FROM folded ORDER BY id
    INTEGER|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|
    1|true|false|false|true|
    2|true|false|false|true|
    3|false|true|false|false|
    4|false|false|false|false|
    5|NULL|NULL|true|NULL|
    6|false|true|false|false|
    7|false|false|false|false|
    8|false|false|false|false|
    9|true|false|false|false|
SELECT id FROM words WHERE s IN (SELECT s FROM folded WHERE id = 3) OR s = (SELECT s FROM folded WHERE id = 1) ORDER BY id
    INTEGER|
    1|
    2|
    3|
    6|
-- Keys
SELECT id FROM folded ORDER BY s DESC, id
    INTEGER|
    7|
    8|
    3|
    6|
    4|
    1|
    2|
    9|
    5|
SELECT lower(s), count(*) FROM folded GROUP BY s ORDER BY ALL
    VARCHAR|BIGINT|
    aa|1|
    ab|2|
    b|1|
    cd|2|
    zz|1|
    éa|1|
    NULL|1|
SELECT count(*) FROM (SELECT DISTINCT s FROM folded)
    BIGINT|
    7|
SELECT count(*) FROM (SELECT s, count(*) FROM folded GROUP BY ALL) WHERE s = 'AB'
    BIGINT|
    1|
SELECT id, rank() OVER (ORDER BY s), count(*) OVER (PARTITION BY s), lag(s) OVER (ORDER BY id) = 'ab' FROM folded ORDER BY id
    INTEGER|BIGINT|BIGINT|BOOLEAN|
    1|2|2|NULL|
    2|2|2|true|
    3|5|2|true|
    4|4|1|false|
    5|9|1|false|
    6|5|2|NULL|
    7|8|1|false|
    8|7|1|false|
    9|1|1|false|
SELECT count(DISTINCT s), min(s), max(s) FILTER (id <> 7), min(s) = 'AA', string_agg(id::VARCHAR, ',' ORDER BY s, id) FROM folded
    BIGINT|VARCHAR|VARCHAR|BOOLEAN|VARCHAR|
    6|aa|Zz|true|9,1,2,4,3,6,8,7,5|
-- Joins, common table expressions and unions
SELECT f.id, w.id FROM folded f JOIN words w ON f.s = w.s ORDER BY ALL
    INTEGER|INTEGER|
    1|1|
    1|2|
    2|1|
    2|2|
    3|3|
    3|6|
    4|4|
    6|3|
    6|6|
    7|7|
    8|8|
    9|9|
SELECT f.id, w.id FROM folded f FULL JOIN words w USING (s) WHERE s = 'CD' ORDER BY ALL
    INTEGER|INTEGER|
    3|3|
    3|6|
    6|3|
    6|6|
WITH a AS (FROM folded), b AS (SELECT * FROM a UNION ALL SELECT * FROM a) SELECT count(*) FROM b WHERE s = 'Ab'
    BIGINT|
    4|
SELECT a = 'X' FROM (VALUES ('x' COLLATE NOCASE)) v(a)
    BOOLEAN|
    true|
SELECT s = 'a' COLLATE NOACCENT FROM folded
    error|
