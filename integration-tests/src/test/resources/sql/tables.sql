-- Tables in memory
CREATE TABLE p (id INT PRIMARY KEY, name TEXT NOT NULL, price DECIMAL(5,2) DEFAULT 1.5, tags TEXT[], UNIQUE (name, price))
INSERT INTO p VALUES (1, 'a', 2.255, ['x']), ('2', 'b', DEFAULT, NULL)
    changed 2|
INSERT INTO p (name, id) SELECT 'a rather long name ' || range, range FROM range(3, 6)
    changed 3|
INSERT INTO p BY NAME SELECT 'c' AS NAME, 6 AS id
    changed 1|
FROM p
    INTEGER|VARCHAR|DECIMAL(5,2)|VARCHAR[]|
    1|a|2.26|[x]|
    2|b|1.50|NULL|
    3|a rather long name 3|1.50|NULL|
    4|a rather long name 4|1.50|NULL|
    5|a rather long name 5|1.50|NULL|
    6|c|1.50|NULL|
-- A statement that fails changes nothing
INSERT INTO p VALUES (7, 'd', 1, []), (1, 'e', 1, [])
    error|
INSERT INTO p VALUES (7, 'd', 1, []), (7, 'e', 1, [])
    error|
INSERT INTO p (id) VALUES (8)
    error|
INSERT INTO p (id, name) VALUES (9, 'b')
    error|
INSERT INTO p (id, name) VALUES (9)
    error|
INSERT INTO p (id, nom) VALUES (9, 'x')
    error|
UPDATE p SET price = price * 500
    error|
UPDATE p SET id = 1
    error|
UPDATE p SET name = NULL WHERE id = 6
    error|
DELETE FROM p WHERE name::INT = 0
    error|
FROM p
    INTEGER|VARCHAR|DECIMAL(5,2)|VARCHAR[]|
    1|a|2.26|[x]|
    2|b|1.50|NULL|
    3|a rather long name 3|1.50|NULL|
    4|a rather long name 4|1.50|NULL|
    5|a rather long name 5|1.50|NULL|
    6|c|1.50|NULL|
UPDATE p SET price = price + id, tags = list_append(tags, name) WHERE id % 2 = 0
    changed 3|
UPDATE p SET price = DEFAULT, name = (SELECT max(s) FROM v WHERE v.id <= p.id) WHERE id = 1
    changed 1|
UPDATE p AS q SET price = v.b FROM v WHERE v.id = q.id AND v.id > 4
    changed 2|
DELETE FROM p USING v WHERE p.id = v.id AND v.id = 3
    changed 1|
DELETE FROM p WHERE id IN (SELECT max(id) FROM p)
    changed 1|
FROM p
    INTEGER|VARCHAR|DECIMAL(5,2)|VARCHAR[]|
    1|ab|1.50|[x]|
    2|b|3.50|[b]|
    4|a rather long name 4|5.50|[a rather long name 4]|
    5|a rather long name 5|17.00|NULL|
CREATE TABLE p (x INT)
    error|
CREATE TABLE IF NOT EXISTS p (x INT)
CREATE VIEW p AS SELECT 1
    error|
CREATE UNIQUE INDEX by_price ON p (price DESC)
INSERT INTO p (id, name) VALUES (20, 'z')
    error|
DROP INDEX by_price
INSERT INTO p (id, name) VALUES (20, 'z')
    changed 1|
-- Many segments
CREATE TABLE big AS SELECT range n, range % 7 k, CASE WHEN range % 5 > 0 THEN 'a long enough string ' || range END s, NULL::INT z FROM range(300000)
INSERT INTO big FROM big WHERE n < 10
    changed 10|
UPDATE big SET s = NULL, k = -k WHERE n BETWEEN 65000 AND 66000 OR n = 299999
    changed 1002|
DELETE FROM big WHERE n BETWEEN 100000 AND 250000 OR n % 1000 = 1
    changed 150152|
SELECT count(*), count(s), sum(k), min(k), max(s), min(n), max(z) FROM big
    BIGINT|BIGINT|HUGEINT|BIGINT|VARCHAR|BIGINT|INTEGER|
    149858|119057|443579|-6|a long enough string 99999|0|NULL|
SELECT min(k), max(n), count(s), count(*) FROM big
    BIGINT|BIGINT|BIGINT|BIGINT|
    -6|299999|119057|149858|
SELECT count(*) FROM big WHERE k < 0 AND s IS NULL
    BIGINT|
    857|
SELECT count(*), sum(big.k) FROM big JOIN u ON n = id + 65900
    BIGINT|HUGEINT|
    299|291|
CREATE OR REPLACE TABLE big AS FROM big WHERE n < 3
CREATE TABLE copied AS FROM t
SELECT s, count(*), sum(m), min(d) FROM copied WHERE big > 0 GROUP BY s
    VARCHAR|BIGINT|DECIMAL(38,2)|DATE|
    NULL|429|20489.02|1969-06-05|
    a rather long strinG|421|18665.26|1969-06-01|
    a rather long string|466|19776.18|1969-06-17|
    ab|454|21583.11|1969-06-07|
    a|414|18902.60|1969-06-05|
    |444|19706.09|1969-06-05|
    Жук|456|21055.52|1969-06-06|
CREATE TABLE renamed (c1, c2) AS VALUES (1, {'a': [1.5]})
FROM renamed
    INTEGER|STRUCT(a DECIMAL(2,1)[])|
    1|{'a': [1.5]}|
TRUNCATE copied
SELECT count(*), min(s) FROM copied
    BIGINT|VARCHAR|
    0|NULL|
DROP VIEW big
    error|
DROP TABLE t
    error|
DROP TABLE absent
    error|
DROP TABLE IF EXISTS absent
INSERT INTO t (id) VALUES (1)
    error|
DROP TABLE big
SHOW TABLES
    VARCHAR|
    copied|
    e|
    p|
    renamed|
    t|
    u|
    v|
