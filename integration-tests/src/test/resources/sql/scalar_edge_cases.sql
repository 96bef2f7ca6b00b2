-- Concatenation keeps lists and blobs
SELECT concat([1], [2]), concat([1], NULL, [2.5], []), concat(NULL::INT[], NULL::INT[])
    INTEGER[]|DECIMAL(11,1)[]|INTEGER[]|
    [1, 2]|[1.0, 2.5]|[]|
SELECT concat([1], 'a')
    error|
SELECT [1] || 2
    error|
SELECT concat_ws('-', ['p', 'q']), concat_ws('-', 1, [2, NULL, 3], NULL::INT[], [], 'x'), concat_ws(NULL, ['a']), concat_ws('-', NULL), concat_ws('-', [NULL])
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    p-q|1-2-3-x|NULL|||
SELECT concat_ws('-', [[1]])
    error|
SELECT typeof('p'::BLOB || 'q'::BLOB), hex(from_base64('/w==') || 'q'::BLOB), typeof('p'::BLOB || 'q')
    VARCHAR|VARCHAR|VARCHAR|
    BLOB|FF71|VARCHAR|
SELECT typeof(NULL || 'p'), typeof([1] || NULL), typeof(NULL::VARCHAR || 'p')
    VARCHAR|VARCHAR|VARCHAR|
    "NULL"|"NULL"|VARCHAR|
SELECT (NULL || sum(i)) IS NULL FROM range(3) t(i)
    BOOLEAN|
    true|

-- Null arguments that do not give null
SELECT array_to_string([1, 2], NULL), string_split('p q', NULL), regexp_extract('p', 'p', NULL), list_intersect([1], NULL), map_extract(MAP {1: 2}, NULL)
    VARCHAR|VARCHAR[]|VARCHAR|INTEGER[]|INTEGER[]|
    1,2|[p q]||[]|[]|
SELECT l, array_to_string(l, '-') FROM (VALUES ([1, NULL, 2]), ([]), ([NULL]), (NULL)) t(l)
    INTEGER[]|VARCHAR|
    NULL|NULL|
    [1, NULL, 2]|1-2|
    [NULL]|NULL|
    []||
SELECT s, d, string_split(s, d), string_split_regex(s, d) FROM (VALUES ('a b'), (''), (NULL)) a(s), (VALUES (' '), (NULL)) b(d)
    VARCHAR|VARCHAR|VARCHAR[]|VARCHAR[]|
    NULL| |NULL|NULL|
    NULL|NULL|NULL|NULL|
    a b| |[a, b]|[a, b]|
    a b|NULL|[a b]|[a b]|
    | |['']|['']|
    |NULL|['']|['']|
SELECT s, regexp_extract(s, 'a', NULL), regexp_extract(s, 'a', 3), regexp_extract(s, NULL, NULL) FROM (VALUES ('a'), ('b'), (NULL)) t(s)
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    NULL|NULL|NULL|NULL|
    a|||NULL|
    b|||NULL|
SELECT a, b, list_intersect(a, b) FROM (VALUES ([1]), (NULL)) x(a), (VALUES ([1]), ([]), (NULL)) y(b)
    INTEGER[]|INTEGER[]|INTEGER[]|
    NULL|NULL|NULL|
    NULL|[1]|NULL|
    NULL|[]|NULL|
    [1]|NULL|[]|
    [1]|[1]|[1]|
    [1]|[]|[]|
SELECT l, v, list_contains(l, v) FROM (VALUES ([1]), ([]), ([NULL]), (NULL)) x(l), (VALUES (1), (2), (NULL)) y(v)
    INTEGER[]|INTEGER|BOOLEAN|
    NULL|1|NULL|
    NULL|2|NULL|
    NULL|NULL|NULL|
    [1]|1|true|
    [1]|2|false|
    [1]|NULL|NULL|
    [NULL]|1|false|
    [NULL]|2|false|
    [NULL]|NULL|NULL|
    []|1|false|
    []|2|false|
    []|NULL|false|
SELECT m, k, map_extract(m, k), map_contains(m, k) FROM (VALUES (MAP {1: 2}), (MAP {}), (NULL)) x(m), (VALUES (1), (3), (NULL)) y(k)
    MAP(INTEGER, INTEGER)|INTEGER|INTEGER[]|BOOLEAN|
    NULL|1|NULL|NULL|
    NULL|3|NULL|NULL|
    NULL|NULL|NULL|NULL|
    {1=2}|1|[2]|true|
    {1=2}|3|[]|false|
    {1=2}|NULL|[]|NULL|
    {}|1|[]|false|
    {}|3|[]|false|
    {}|NULL|[]|false|
SELECT i, list_reduce(CASE WHEN i % 7 > 0 THEN range(i % 9 + 1) END, lambda a, x: 2 * a + x + i) FROM range(200) t(i)
    BIGINT|BIGINT|
    200 rows, 347d9542868aba24f3345600f3107788|

-- Rounding
SELECT round_even(12345678901234567.885, 2), round_even(2.5, 0), round_even(25, -1), round_even(35.0, -1), round_even(2.5::FLOAT, 0), round_even(9007199254740995, 2), round_even(2.5, 3)
    DECIMAL(20,2)|DECIMAL(2,0)|INTEGER|DECIMAL(3,0)|FLOAT|BIGINT|DECIMAL(2,1)|
    12345678901234567.88|2|20|40|2.0|9007199254740995|2.5|
SELECT round_even(1e308, 2), round_even(1.5::DOUBLE, 400), round('inf'::DOUBLE, -1), round('nan'::DOUBLE, -400), round(1.5::DOUBLE, -400), round(1.7e308, -308)
    DOUBLE|DOUBLE|DOUBLE|DOUBLE|DOUBLE|DOUBLE|
    1E+308|1.5|Infinity|NaN|0|1.7E+308|
SELECT round(99::DECIMAL(2, 0), -1), round(99.5, -2), round(127::TINYINT, -3), round(1.5, NULL) IS NULL, round(NULL)
    DECIMAL(3,0)|DECIMAL(3,0)|TINYINT|BOOLEAN|BIGINT|
    100|100|0|true|NULL|
SELECT round(255::UTINYINT, -1), round_even(18446744073709551615::UBIGINT, -1)
    BIGINT|HUGEINT|
    260|18446744073709551620|
SELECT round(127::TINYINT, -1)
    error|
SELECT i, round(1255, -i::INT), round_even(1250, -i::INT) FROM range(5) t(i)
    BIGINT|INTEGER|INTEGER|
    0|1255|1250|
    1|1260|1250|
    2|1300|1200|
    3|1000|1000|
    4|0|0|
SELECT i, round(i / 1000, 2)::VARCHAR, round_even(i / 1000, 2)::VARCHAR, round(i::DOUBLE, -1)::VARCHAR, round_even(i::DOUBLE, -1)::VARCHAR, round_even(i::DECIMAL(9, 0) * 0.001, 2) FROM range(-3000, 3000, 5) t(i)
    BIGINT|VARCHAR|VARCHAR|VARCHAR|VARCHAR|DECIMAL(13,2)|
    1200 rows, 7433b1e62a1873e2d02726ffea8e98eb|

-- Arithmetic
SELECT typeof(1::DECIMAL(18, 0) + 1::DECIMAL(18, 0)), 999999999999999999::DECIMAL(18, 0) + 1::DECIMAL(18, 0), -999999999999999999::DECIMAL(18, 0) - 2.5
    VARCHAR|DECIMAL(19,0)|DECIMAL(20,1)|
    DECIMAL(19,0)|1000000000000000000|-1000000000000000001.5|
SELECT a + b, a - b, b - a, a % b, b * b, a + 1, c + b, c % b FROM (SELECT (i * 199999999999999999)::DECIMAL(18, 0) AS a, (i + 0.25)::DECIMAL(15, 2) AS b, (i * 19999999999999.9999::DECIMAL(19, 4))::DECIMAL(18, 4) AS c FROM range(-5, 6) t(i))
    DECIMAL(21,2)|DECIMAL(21,2)|DECIMAL(21,2)|DECIMAL(20,2)|DECIMAL(18,4)|DECIMAL(19,0)|DECIMAL(19,4)|DECIMAL(18,4)|
    -199999999999999999.75|-199999999999999998.25|199999999999999998.25|-0.25|0.5625|-199999999999999998|-20000000000000.7499|-0.4999|
    -399999999999999999.75|-399999999999999996.25|399999999999999996.25|-0.50|3.0625|-399999999999999997|-40000000000001.7498|-1.4998|
    -599999999999999999.75|-599999999999999994.25|599999999999999994.25|-2.00|7.5625|-599999999999999996|-60000000000002.7497|-2.2497|
    -799999999999999999.75|-799999999999999992.25|799999999999999992.25|-1.00|14.0625|-799999999999999995|-80000000000003.7496|-1.2496|
    -999999999999999999.75|-999999999999999990.25|999999999999999990.25|-0.75|22.5625|-999999999999999994|-100000000000004.7495|-1.7495|
    0.25|-0.25|0.25|0.00|0.0625|1|0.2500|0.0000|
    1000000000000000000.25|999999999999999989.75|-999999999999999989.75|1.25|27.5625|999999999999999996|100000000000005.2495|0.2495|
    200000000000000000.25|199999999999999997.75|-199999999999999997.75|0.25|1.5625|200000000000000000|20000000000001.2499|1.2499|
    400000000000000000.25|399999999999999995.75|-399999999999999995.75|2.00|5.0625|399999999999999999|40000000000002.2498|1.7498|
    600000000000000000.25|599999999999999993.75|-599999999999999993.75|1.50|10.5625|599999999999999998|60000000000003.2497|1.4997|
    800000000000000000.25|799999999999999991.75|-799999999999999991.75|3.75|18.0625|799999999999999997|80000000000004.2496|2.9996|
SELECT sum(a + a), sum(a - 1), min(a + a), count(*) FILTER (a + a > 1000000000000000000) FROM (SELECT (i * 199999999999999)::DECIMAL(18, 0) AS a FROM range(5000) t(i))
    DECIMAL(38,0)|DECIMAL(38,0)|DECIMAL(19,0)|BIGINT|
    4998999999999975005000|2499499999999987497500|0|2499|
SELECT 7::HUGEINT % 2.5, typeof(1::DECIMAL(38, 0) + 1.5), typeof(1::DECIMAL(15, 2) * (1 - 1::DECIMAL(15, 2)))
    DOUBLE|VARCHAR|VARCHAR|
    2|DECIMAL(38,1)|DECIMAL(18,4)|
SELECT 1.5 + '1.25', typeof(1.5 + NULL), typeof(NULL * 1.5)
    DOUBLE|VARCHAR|VARCHAR|
    2.75|"NULL"|"NULL"|
SELECT 7.0 // 0.0
    error|
SELECT 7::DOUBLE // i FROM range(-100, 100) t(i)
    error|
SELECT sum(7::DOUBLE // i), sum(i::FLOAT // 4) FROM range(-2, 5, 2) t(i) WHERE i <> 0
    DOUBLE|DOUBLE|
    1.75|1|
SELECT factorial(-2)
    error|
SELECT factorial(0), factorial(33)
    HUGEINT|HUGEINT|
    1|8683317618811886495518194401280000000|
SELECT factorial(34)
    error|
SELECT -8 >> 40, -8 >> 31, -8::BIGINT >> 40, -8::TINYINT >> 8, 0 << 100
    INTEGER|INTEGER|BIGINT|TINYINT|INTEGER|
    0|-1|-1|0|0|

-- GLOB
SELECT ']' GLOB '[]a]', 'b' GLOB '[!]a]', '[' GLOB '[', 'a' GLOB '[z-a]', 'a' GLOB '[!z-a]', '\' GLOB '\', 'a' GLOB '[]', '!' GLOB '[!]', 'b' GLOB '[]-c]', 'a' GLOB NULL
    BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|
    true|true|false|false|true|false|false|false|true|NULL|
SELECT s, s GLOB '[a-]', s GLOB '[^a]', s GLOB '[-a]', s GLOB '[\]', s GLOB '[[]', s GLOB '[!-0]', s GLOB '\*', s GLOB '[--0]' FROM (VALUES ('a'), ('-'), ('^'), ('\'), ('['), ('*'), ('.'), ('0')) t(s)
    VARCHAR|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|
    *|false|false|false|false|false|true|true|false|
    -|true|false|true|false|false|false|false|true|
    .|false|false|false|false|false|true|false|true|
    0|false|false|false|false|false|false|false|true|
    [|false|false|false|false|true|true|false|false|
    \|false|false|false|true|false|true|false|false|
    ^|false|true|false|false|false|true|false|false|
    a|true|true|true|false|false|true|false|false|

-- Text
SELECT hex(reverse('e' || chr(769) || 'x')), reverse('🇩🇪🇫🇷'), reverse('a🤦🏼‍♂️b'), reverse('привет, 世界 and a long tail'), hex(reverse(chr(13) || chr(10) || 'é')), hex(reverse(chr(13) || chr(10))), hex(reverse(chr(4352) || chr(4449) || 'a'))
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    7865CC81|🇫🇷🇩🇪|b🤦🏼‍♂️a|liat gnol a dna 界世 ,тевирп|C3A90D0A|0A0D|61E18480E185A1|
SELECT right('pq', -9223372036854775808), left('pq', -9223372036854775807), 'abc'[-9223372036854775808:2]
    VARCHAR|VARCHAR|VARCHAR|
    ||ab|
SELECT printf('%,.0f', 9007199254740995), printf('%,.0f', 18446744073709551615::UBIGINT)
    VARCHAR|VARCHAR|
    9,007,199,254,740,995|18,446,744,073,709,551,615|
SELECT printf('%b', -5::HUGEINT), printf('%x %o %X', -5, -5::TINYINT, -5::BIGINT), format('{:b} {:x}', -5, -5::HUGEINT)
    VARCHAR|VARCHAR|VARCHAR|
    11111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111111011|fffffffffffffffb 1777777777777777777773 FFFFFFFFFFFFFFFB|-101 -5|
SELECT printf('%.3d|%8.3d|%.3x|%+f', 5, -5, 5, 'inf'::DOUBLE), printf(f, -1) FROM (VALUES ('%x'), ('%.2d'), (NULL)) t(f)
    VARCHAR|VARCHAR|
    005|    -005|005|+inf|-01|
    005|    -005|005|+inf|NULL|
    005|    -005|005|+inf|ffffffffffffffff|
SELECT format(f, 'infinity'::DATE), printf('%10s', '-infinity'::TIMESTAMP) FROM (VALUES ('{}')) t(f)
    VARCHAR|VARCHAR|
    infinity| -infinity|
SELECT format('{0} {}', 1, 2)
    error|

-- Regular expressions
SELECT regexp_extract('P', 'p', 'i'), regexp_extract('P', '(p)', 1, 'i')
    VARCHAR|VARCHAR|
    P|P|
SELECT regexp_replace('p', 'p', '\q')
    error|
SELECT regexp_replace('x', 'p', 'a\')
    error|
SELECT regexp_replace('x', 'p', '\1')
    error|
SELECT regexp_replace('p', '(p)', '\\\1\0'), regexp_matches('P', 'p', 'ic'), regexp_matches('P', 'p', 'ci')
    VARCHAR|BOOLEAN|BOOLEAN|
    \pp|false|true|
SELECT regexp_matches('a', '((a{1000}){1000}){1000}')
    error|
SELECT regexp_matches('a', '(a{1,40}b){30}')
    error|
SELECT regexp_matches('a', '(a{1,30}){1,30}'), regexp_matches('a', '[({]{900}\x{999}{2}|\({900}\){900}')
    BOOLEAN|BOOLEAN|
    true|false|

-- JSON is accepted as text
SELECT length(j), upper(j), j || 'x', concat(j, j), concat_ws('-', j, [j]), j LIKE '%a%', j ILIKE '%A%', j GLOB '*a*', md5(j), hex(j), printf('%s', j), reverse(j), regexp_replace(j, 'a', 'b'), string_split(j, ':'), contains(j, 'a') FROM (SELECT '{"a": 1}'::JSON AS j)
    BIGINT|VARCHAR|VARCHAR|VARCHAR|VARCHAR|BOOLEAN|BOOLEAN|BOOLEAN|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR[]|BOOLEAN|
    8|{"A": 1}|{"a": 1}x|{"a": 1}{"a": 1}|{"a": 1}-{"a": 1}|true|true|true|42b7b4f2921788ea14dac5566e6f06d0|7B2261223A20317D|{"a": 1}|}1 :"a"{|{"b": 1}|['{"a"', ' 1}']|true|
SELECT string_agg(j, ';' ORDER BY j), min(j), mode(j ORDER BY j), median(j), count(DISTINCT j) FROM (VALUES ('[1]'::JSON), ('"é"'::JSON)) t(j)
    VARCHAR|JSON|JSON|JSON|BIGINT|
    "é";[1]|"é"|"é"|"é"|2|
