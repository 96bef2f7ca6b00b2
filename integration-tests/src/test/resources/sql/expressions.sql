-- Types and arithmetic
SELECT 1 + 2 * 3, -2 ^ 2, 7 // 2, -7 % 3, 1 / 0, 7.5 % 2, 1.5 // 2, 3000000000, .5, 1e3, -2147483648, 100000000000000000000 + 1
    INTEGER|DOUBLE|INTEGER|INTEGER|DOUBLE|DECIMAL(11,1)|DOUBLE|BIGINT|DECIMAL(1,1)|DOUBLE|BIGINT|HUGEINT|
    7|4|3|-1|Infinity|1.5|0.75|3000000000|0.5|1E+3|-2147483648|100000000000000000001|
SELECT a + b, b + 1, b * 1000.5, m * m, m * m * m * m, 1 - m, m / 3, x * m, big - id, -m, b::TINYINT + 1::INT FROM u
    INTEGER|SMALLINT|DECIMAL(10,1)|DECIMAL(18,4)|DECIMAL(18,8)|DECIMAL(13,2)|DOUBLE|DOUBLE|BIGINT|DECIMAL(9,2)|INTEGER|
    300 rows, 5c591d1d2d8c7abbfb18c0017d502112|
SELECT m::DECIMAL(30,4) * big * big, big::HUGEINT * big * big, (big::HUGEINT * big * big) // 7 FROM u
    DECIMAL(38,4)|HUGEINT|HUGEINT|
    300 rows, 020b6067b2fd43d33f3fc59123668131|
SELECT id + 2147483000 FROM t
    error|
SELECT big * big * big FROM t
    error|
SELECT 99999999999999999999999999999999999999::DECIMAL(38,0) + id FROM v
    error|
SELECT id // a FROM t
    error|
-- An error in a row that is excluded, or in an unused dictionary entry, is not raised
SELECT id // a FROM t WHERE a <> 0
    INTEGER|
    3935 rows, 72e516832062662ce1db42f6f47cd651|
SELECT CASE WHEN a = 0 THEN NULL ELSE 10 // a END FROM t
    INTEGER|
    5000 rows, ea414857e2d67e0e95f08f5861317677|
SELECT sum(100 // a) FROM t WHERE a > 0
    HUGEINT|
    136955|
SELECT CASE WHEN id < 0 THEN 'x'::INT END FROM v
    INTEGER|
    NULL|
    NULL|
    NULL|
    NULL|
    NULL|
    NULL|
    NULL|
    NULL|
    NULL|
    NULL|
    NULL|
    NULL|
-- Casts
SELECT m::INT, x::INT, x::DECIMAL(8,1), m::DOUBLE, m::VARCHAR, x::VARCHAR, d::VARCHAR, d::TIMESTAMP, f::INT, a::BOOLEAN, m::FLOAT, try_cast(big AS INT), try_cast(s AS INT) FROM u
    INTEGER|INTEGER|DECIMAL(8,1)|DOUBLE|VARCHAR|VARCHAR|VARCHAR|TIMESTAMP|INTEGER|BOOLEAN|FLOAT|INTEGER|INTEGER|
    300 rows, 46b870c71f7a5543a5d7bfe9467ef35f|
SELECT ' 12 '::INT, '2.5'::INT, '1e2'::DOUBLE, 'inf'::FLOAT, 't'::BOOLEAN, '2026-1-2'::DATE, '2026-01-02T03:04:05.678'::TIMESTAMP, '2026-01-02 03:04:05+02'::TIMESTAMPTZ, '03:04'::TIME
    INTEGER|INTEGER|DOUBLE|FLOAT|BOOLEAN|DATE|TIMESTAMP|TIMESTAMP WITH TIME ZONE|TIME|
    12|3|1E+2|Infinity|true|2026-01-02|2026-01-02 03:04:05.678|2026-01-02T01:04:05Z|03:04|
SELECT 1e21::VARCHAR, 1e15::VARCHAR, 1e-5::VARCHAR, 0.0001::DOUBLE::VARCHAR, 0.1::FLOAT::VARCHAR, 12345678.5::DOUBLE::VARCHAR, INTERVAL '14 months 3 days 04:05:06.5', INTERVAL '-1.5 days'
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|INTERVAL|INTERVAL|
    1e+21|1000000000000000.0|1e-05|0.0001|0.1|12345678.5|1 year 2 months 3 days 04:05:06.5|-1 day -12:00:00|
SELECT big::SMALLINT FROM t
    error|
SELECT '2026-02-30'::DATE
    error|
-- Three-valued logic, NaN and literals outside a column's type
SELECT f AND a > 0, f OR a > 0, NOT f, f IS TRUE, f IS NOT FALSE, a IN (1, NULL), a NOT IN (1, 2), a IS NOT DISTINCT FROM b, b IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, NULL) FROM t
    BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|
    5000 rows, 85e2f12af754a6a4334932ab5e8d9708|
SELECT count(*) FILTER (y > 1e300), count(*) FILTER (y = 'nan'), count(*) FILTER (y <= 0), count(*) FILTER (y = y), max(y), min(y) FROM (SELECT x / a AS y FROM t)
    BIGINT|BIGINT|BIGINT|BIGINT|DOUBLE|DOUBLE|
    458|58|1807|4392|NaN|-Infinity|
SELECT count(*) FILTER (b < 100000), count(*) FILTER (b > 2.5), count(*) FILTER (m = 1.005), count(*) FILTER (d < TIMESTAMP '1970-01-01 12:00') FROM t
    BIGINT|BIGINT|BIGINT|BIGINT|
    5000|4655|0|617|
-- Functions
SELECT round(m, 1), round(m, -1), round(x), round(x, 2), round(id, -2), floor(m), ceil(m), trunc(x), ceil(a), abs(a), sign(x), sqrt(b), pow(b, 2), ln(b + 1), id & 5, id >> 1 FROM u
    DECIMAL(9,1)|DECIMAL(9,0)|DOUBLE|DOUBLE|INTEGER|DECIMAL(9,0)|DECIMAL(9,0)|DOUBLE|DOUBLE|INTEGER|TINYINT|DOUBLE|DOUBLE|DOUBLE|INTEGER|INTEGER|
    300 rows, d3d772b3f131f88644a5912488aa4a4d|
SELECT greatest(a, b, 3), least(s, w), nullif(a, 1), coalesce(a, m, 0), if(f, s, 'no'), CASE a WHEN 1 THEN 'one' WHEN 2 THEN w END FROM u
    INTEGER|VARCHAR|INTEGER|DECIMAL(12,2)|VARCHAR|VARCHAR|
    300 rows, 220381f92e3375ddba17ee1bfda751e4|
SELECT length(w), strlen(w), upper(s), lower(s), substring(w, 2, 14), substring(w, -3), substring(s, 0, 3), substring(w, 3, -2), left(w, a), right(w, a), strpos(w, 'a'), s || w, concat(s, a, w) FROM u
    BIGINT|BIGINT|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|BIGINT|VARCHAR|VARCHAR|
    300 rows, acef7e6e3a533966ea15e4db8de79bb6|
SELECT trim('  a ' || s), trim(LEADING 'a' FROM s), lpad(s, 5, 'xy'), rpad(w, b, '-'), replace(s, 'a', 'AA'), reverse(w), repeat(s, a), split_part(s, ' ', a), md5(w), position('g' IN s) FROM u
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|BIGINT|
    300 rows, b278ba2fad866f8ecd20480113bfa3d4|
SELECT w LIKE 'é%a%', w LIKE '_1%', w LIKE '%a_', s LIKE '', s LIKE '%', s LIKE 'a%long%g', s ILIKE 'ж_К', s NOT LIKE '%b', w LIKE '%' || s || '%', 'a%' LIKE 'a!%' ESCAPE '!', contains(w, s), starts_with(s, 'a r'), ends_with(s, 'G') FROM t
    BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|
    5000 rows, 0cb6e1e485232d7d167f27e8286f8284|
SELECT regexp_matches(w, '\d{3}'), regexp_extract(s, '^(\w+) (\w+)', 2), regexp_extract(w, '[a-f]+'), regexp_replace(w, '(\d)([a-z])', '\2\1', 'g'), s ~ 'a.*g', regexp_matches(s, 'STRING', 'i') FROM u
    BOOLEAN|VARCHAR|VARCHAR|VARCHAR|BOOLEAN|BOOLEAN|
    300 rows, e2221d9fc712776dae9714cd43324b1c|
SELECT regexp_matches(repeat('a', 5000), '^(a|aa)+b$'), regexp_matches(repeat('a', 3000), 'a*a*a*a*a*b')
    BOOLEAN|BOOLEAN|
    false|false|
SELECT year(d), month(d), day(d), week(d), dayofweek(d), isodow(d), dayofyear(d), quarter(d), extract(isoyear FROM d), epoch(d), last_day(d), d + a, d - DATE '1970-01-01' FROM t
    BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|DOUBLE|DATE|DATE|BIGINT|
    5000 rows, ed11f7e54bb24c7dd1c7083560539c99|
SELECT date_trunc('month', d), date_trunc('week', d), d + INTERVAL 1 MONTH, d - INTERVAL '90' DAY, d + INTERVAL (b) HOUR, date_diff('month', d, DATE '1971-01-15'), date_diff('day', d, DATE '1971-01-15'), date_diff('week', d, DATE '1971-01-15') FROM t
    TIMESTAMP|TIMESTAMP|TIMESTAMP|TIMESTAMP|TIMESTAMP|BIGINT|BIGINT|BIGINT|
    5000 rows, 5d263bdb8177a93999866ee77c5d3ab2|
SELECT hour(s), minute(s), extract(second FROM s), date_trunc('hour', s), s::DATE, s::TIME, s - TIMESTAMP '1970-01-01' FROM (SELECT d + to_seconds(id * 997) AS s FROM u)
    BIGINT|BIGINT|BIGINT|TIMESTAMP|DATE|TIME|INTERVAL|
    300 rows, 2ac625ddfeec1a97a26163e2a44f3ad1|
SELECT trim(w, 'é0123'), rtrim(s || ' '), rtrim(s, 'кg'), replace(w, 'é', ''), replace(s, '', 'x'), split_part(s, '', a), split_part(w, 'a', a), split_part(s, 'a', 9) FROM u
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    300 rows, 69ea69ad4d62f7e0c9679c9ab6d8a248|
SELECT big::VARCHAR, big::VARCHAR::BIGINT, try_cast(big::VARCHAR AS SMALLINT), try_cast(substring(w, 2, 2) AS TINYINT), (d + id * 9000 - 700000)::VARCHAR, try_cast('2024-02-' || b AS DATE) FROM u
    VARCHAR|BIGINT|SMALLINT|TINYINT|VARCHAR|DATE|
    300 rows, 0775e0f65c70efe628549e56b06d6347|
SELECT s IN ('a', 'b', 'c', 'd', 'e', 'f', 'g', 'Жук', 'a rather long string'), x IN (0, 1, 2, 3, 4, 5, 6, 7, 8, 9.5), (d::TIMESTAMP - TIMESTAMP '1969-07-01 01:00') > INTERVAL 1 MONTH FROM u
    BOOLEAN|BOOLEAN|BOOLEAN|
    300 rows, b660492bd82805879872b70cc6fb9803|
