-- Types of set operations
SELECT typeof(c), c::VARCHAR FROM (SELECT {x: 1} c UNION ALL SELECT {x: 'a'} c)
    VARCHAR|VARCHAR|
    STRUCT(x VARCHAR)|{'x': 1}|
    STRUCT(x VARCHAR)|{'x': a}|
SELECT typeof(c), c::VARCHAR FROM (SELECT [[1]] c UNION ALL SELECT [['a']] UNION ALL SELECT NULL)
    VARCHAR|VARCHAR|
    VARCHAR[][]|NULL|
    VARCHAR[][]|[[1]]|
    VARCHAR[][]|[[a]]|
SELECT typeof(c), c::VARCHAR FROM (SELECT MAP {1: true} c UNION ALL SELECT MAP {'k': 1.5})
    VARCHAR|VARCHAR|
    MAP(VARCHAR, DECIMAL(2,1))|{1=1.0}|
    MAP(VARCHAR, DECIMAL(2,1))|{k=1.5}|
SELECT typeof(c), c::VARCHAR FROM (SELECT [1] c UNION ALL SELECT '[2]'::VARCHAR)
    VARCHAR|VARCHAR|
    INTEGER[]|[1]|
    INTEGER[]|[2]|
SELECT typeof(c), c::VARCHAR FROM (SELECT '1'::JSON c UNION ALL SELECT {a: 1} UNION ALL SELECT 2)
    VARCHAR|VARCHAR|
    JSON|1|
    JSON|2|
    JSON|{"a":1}|
SELECT true = 1.0, false = 0.5::DOUBLE
    BOOLEAN|BOOLEAN|
    true|false|

-- Type names
SELECT typeof((7,)), (7,)::VARCHAR, typeof({key: 1}), typeof(NULL || 'p'), typeof(NULL), typeof([]), typeof(MAP {}), typeof({a: NULL})
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    TUPLE(INTEGER)|(7,)|STRUCT("key" INTEGER)|"NULL"|"NULL"|"NULL"[]|MAP("NULL", "NULL")|STRUCT(a "NULL")|
SELECT typeof({"a b": 1, B: 2, "select": 3, "é": 4, "1a": 5, "a""b": 6, _x: 7}), typeof(x) FROM (SELECT NULL x)
    VARCHAR|VARCHAR|
    STRUCT("a b" INTEGER, B INTEGER, "select" INTEGER, "é" INTEGER, "1a" INTEGER, "a""b" INTEGER, _x INTEGER)|"NULL"|
SELECT typeof(NULL::"NULL"), typeof(NULL::TUPLE(INT, JSON)), typeof(NULL::TIME WITH TIME ZONE), typeof(1::UINT8), typeof(NULL::GUID)
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    "NULL"|TUPLE(INTEGER, JSON)|TIME WITH TIME ZONE|UTINYINT|UUID|
SELECT NULL::STRUCT(a INT, A INT)
    error|
SELECT 1::DECIMAL(10, 2, 3)
    error|

-- Text to numbers
SELECT s, TRY_CAST(s AS INT), TRY_CAST(s AS UTINYINT), TRY_CAST(s AS DECIMAL(5, 1)), TRY_CAST(s AS DOUBLE) FROM unnest(['0x1F', '0b11', '-0x1', '0x', '1_000', '1__0', '_1', '1e2', '15e-1', '-0.4', '.5', '.', '١٢', '1f', '0e32767', ' 1 ']) t(s)
    VARCHAR|INTEGER|UTINYINT|DECIMAL(5,1)|DOUBLE|
    16 rows, a5a762364eb65aa256ffa5e8c7c01c8a|
SELECT ('0.' || repeat('0', 32768) || '5')::INT, TRY_CAST(repeat('9', 5000) AS HUGEINT)
    INTEGER|HUGEINT|
    0|NULL|

-- Numbers to numbers
SELECT 1e300::FLOAT
    error|
SELECT x::FLOAT FROM (VALUES (1::DOUBLE), (-1e39)) t(x)
    error|
SELECT TRY_CAST(x AS FLOAT)::VARCHAR FROM (VALUES (1e300), (3.4028235e38), (1e-300), ('inf'::DOUBLE), ('nan'::DOUBLE)) t(x)
    VARCHAR|
    0.0|
    3.4028235e+38|
    NULL|
    inf|
    nan|
SELECT 1152921573326323713::FLOAT::VARCHAR, 9223372036854775807::DOUBLE::DECIMAL(38, 0), TRY_CAST(2.0::DOUBLE ** 127 AS HUGEINT), TRY_CAST(1e38 AS DECIMAL(38, 0))
    VARCHAR|DECIMAL(38,0)|HUGEINT|DECIMAL(38,0)|
    1.1529216e+18|9223372036854775808|NULL|NULL|
SELECT 200000000000000000000000000000000000001::DOUBLE, 200000000000000000000000000000000000001::VARCHAR, 1e38 < 200000000000000000000000000000000000001, TRY_CAST(200000000000000000000000000000000000001 AS BIGINT)
    DOUBLE|VARCHAR|BOOLEAN|BIGINT|
    2E+38|200000000000000000000000000000000000001|true|NULL|
SELECT 5e-324::VARCHAR, 1e-323::JSON, '1e-45'::FLOAT::VARCHAR, 1.5e-320::VARCHAR
    VARCHAR|JSON|VARCHAR|VARCHAR|
    5e-324|1e-323|1e-45|1.5e-320|

-- Text to UUID and BLOB
SELECT md5('x')::UUID::VARCHAR, '{A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11}'::UUID::VARCHAR, TRY_CAST('1-1-1-1-1' AS UUID), md5('x')::UUID::BLOB::UUID::VARCHAR
    VARCHAR|VARCHAR|UUID|VARCHAR|
    9dd4e461-268c-8034-f5c8-564e155c67a6|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|NULL|9dd4e461-268c-8034-f5c8-564e155c67a6|
SELECT s, TRY_CAST(s AS BLOB)::VARCHAR FROM unnest(['é', '\q', '\x4', '\x41', '\xZZ', 'a\\b', '\xff\x00']) t(s)
    VARCHAR|VARCHAR|
    \q|NULL|
    \x41|A|
    \x4|NULL|
    \xZZ|NULL|
    \xff\x00|\xFF\x00|
    a\\b|NULL|
    é|NULL|

-- Text to dates and times
SELECT s, TRY_CAST(s AS DATE)::VARCHAR, TRY_CAST(s AS TIMESTAMP)::VARCHAR, TRY_CAST(s AS TIMESTAMPTZ)::VARCHAR FROM unnest(['infinity', '-inf', 'epoch', '0044-03-15 (BC)', '0044-03-15 (BC) 10:00:00', '0000-03-15 (BC)', '2020/01-02', '2020 01 02', '2-1-2', '5881580-07-10', '5881580-07-11']) t(s)
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    -inf|-infinity|-infinity|-infinity|
    0000-03-15 (BC)|NULL|NULL|NULL|
    0044-03-15 (BC) 10:00:00|0044-03-15 (BC)|0044-03-15 (BC) 10:00:00|0044-03-15 (BC) 10:00:00+00|
    0044-03-15 (BC)|0044-03-15 (BC)|0044-03-15 (BC) 00:00:00|0044-03-15 (BC) 00:00:00+00|
    2-1-2|0002-01-02|0002-01-02 00:00:00|0002-01-02 00:00:00+00|
    2020 01 02|2020-01-02|2020-01-02 00:00:00|2020-01-02 00:00:00+00|
    2020/01-02|NULL|NULL|NULL|
    5881580-07-10|5881580-07-10|NULL|NULL|
    5881580-07-11|NULL|NULL|NULL|
    epoch|1970-01-01|1970-01-01 00:00:00|1970-01-01 00:00:00+00|
    infinity|infinity|infinity|infinity|
SELECT s, TRY_CAST(s AS TIMESTAMP)::VARCHAR, TRY_CAST(s AS TIMESTAMPTZ)::VARCHAR FROM unnest(['2020-01-02 24:00:00', '2020-01-02 24:00:01', '2020-01-02 03:04:', '2020-01-02 03:04:05+02:30:15', '2020-01-02 03:04:05-00:30', '2020-01-02 03:04:05 Europe/Paris', '294247-01-10 04:00:54.775806', '290309-12-22 (BC) 00:00:00']) t(s)
    VARCHAR|VARCHAR|VARCHAR|
    2020-01-02 03:04:05 Europe/Paris|2020-01-02 03:04:05|2020-01-02 02:04:05+00|
    2020-01-02 03:04:05+02:30:15|2020-01-02 03:04:05|2020-01-02 00:33:50+00|
    2020-01-02 03:04:05-00:30|2020-01-02 03:04:05|2020-01-02 03:34:05+00|
    2020-01-02 03:04:|2020-01-02 03:04:00|2020-01-02 03:04:00+00|
    2020-01-02 24:00:00|2020-01-03 00:00:00|2020-01-03 00:00:00+00|
    2020-01-02 24:00:01|NULL|NULL|
    290309-12-22 (BC) 00:00:00|290309-12-22 (BC) 00:00:00|290309-12-22 (BC) 00:00:00+00|
    294247-01-10 04:00:54.775806|294247-01-10 04:00:54.775806|294247-01-10 04:00:54.775806+00|
SELECT s, TRY_CAST(s AS TIME)::VARCHAR, TRY_CAST(s AS TIMETZ)::VARCHAR FROM unnest(['09:30:', '09:', '20/01/02', '24:00:00', '24:00:01', '01:60', '01:02:03.5-02:30', '01:02:03-15:59:59', '2020-01-02 03:04:05+02', 'infinity', '01:02:03 PM', '01:02:03 ago', '01:02:03+16']) t(s)
    VARCHAR|VARCHAR|VARCHAR|
    13 rows, 1e03b7a5a5e0479e1427445a8a578a84|
SELECT d::TIMESTAMP::VARCHAR, d::TIMESTAMP_NS::DATE::VARCHAR, d::TIMESTAMP::DATE::VARCHAR, TRY_CAST(d::TIMESTAMP AS TIME)::VARCHAR, d < TIMESTAMP '2021-01-01' FROM (VALUES (DATE 'infinity'), (DATE '-infinity'), (DATE '2020-01-02')) t(d)
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|BOOLEAN|
    -infinity|-infinity|-infinity|NULL|true|
    2020-01-02 00:00:00|2020-01-02|2020-01-02|00:00:00|true|
    infinity|infinity|infinity|NULL|false|
SELECT t::DATE::VARCHAR, count(*) FROM (SELECT CASE WHEN i >= 0 THEN TIMESTAMP 'infinity' END t FROM range(5000) r(i)) GROUP BY ALL
    VARCHAR|BIGINT|
    infinity|5000|

-- TIMETZ
SELECT TIMETZ '01:02:03+02'::TIME::VARCHAR, TIME '01:02:03'::TIMETZ::VARCHAR, TIMESTAMPTZ '2020-01-01 01:02:03+02'::TIMETZ::VARCHAR, TIMESTAMP '2020-01-01 01:02:03'::TIMETZ::VARCHAR
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    01:02:03|01:02:03+00|23:02:03+00|01:02:03+00|
SELECT list(t ORDER BY t)::VARCHAR, max(t)::VARCHAR, count(*) FILTER (t = '01:00:00+00') FROM (VALUES (TIMETZ '01:00:00+00'), ('02:00:00+01'), ('00:30:00-01'), ('03:00:00+05')) v(t)
    VARCHAR|VARCHAR|BIGINT|
    ['03:00:00+05', '02:00:00+01', '01:00:00+00', '00:30:00-01']|00:30:00-01|1|

-- Text to intervals
SELECT s, TRY_CAST(s AS INTERVAL)::VARCHAR FROM unnest(['01:02:', '0.05 year', '-0.05 year', '2.5 microseconds', '1.1 quarters', '1.01 months', '1.1 week', '1.0005 ms', '@ 1 day 2 hours ago', '1 day 2', '1.5', '1 mil']) t(s)
    VARCHAR|VARCHAR|
    -0.05 year|-1 month|
    0.05 year|1 month|
    01:02:|01:02:00|
    1 day 2|NULL|
    1 mil|1000 years|
    1.0005 ms|00:00:00.001001|
    1.01 months|1 month 07:12:00|
    1.1 quarters|3 months 9 days|
    1.1 week|7 days 16:48:00|
    1.5|00:00:01.5|
    2.5 microseconds|00:00:00.000002|
    @ 1 day 2 hours ago|-1 day -02:00:00|
SELECT s, TRY_CAST(s AS INTERVAL)::VARCHAR FROM unnest(['500000000:00:00.000001', '-2562047788:00:54.775808', '2562047788:00:54.775808', '9223372036854775807 us', '2147483648 days', '1 day -01:02:03']) t(s)
    VARCHAR|VARCHAR|
    -2562047788:00:54.775808|-2562047788:00:54.775808|
    1 day -01:02:03|1 day -01:02:03|
    2147483648 days|NULL|
    2562047788:00:54.775808|NULL|
    500000000:00:00.000001|500000000:00:00.000001|
    9223372036854775807 us|2562047788:00:54.775807|

-- Text to and from nested types
SELECT TRY_CAST('[1, x]' AS INT[])::VARCHAR, TRY_CAST('{a: x, b: 1}' AS STRUCT(a INT, b INT))::VARCHAR, TRY_CAST('{a=x}' AS MAP(VARCHAR, INT))::VARCHAR, TRY_CAST('[[1], x]' AS INT[][])::VARCHAR
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    [1, NULL]|{'a': NULL, 'b': 1}|{a=NULL}|[[1], NULL]|
SELECT '[1, x]'::INT[]
    error|
SELECT s, TRY_CAST(s AS VARCHAR[])::VARCHAR FROM unnest([$$[p\'q, r"s"t]$$, $$['a\\b', a\b]$$, $$[it's]$$, '[null, "null", ]', '[ a b , " c " ]', '[(a,b), [c,"]"]]', '[(a]', '[1] x', ' [ ] ']) t(s)
    VARCHAR|VARCHAR|
     [ ] |[]|
    [ a b , " c " ]|[a b, ' c ']|
    ['a\\b', a\b]|['a\\b', 'a\\b']|
    [(a,b), [c,"]"]]|['(a,b)', '[c,"]"]']|
    [(a]|NULL|
    [1] x|NULL|
    [it's]|NULL|
    [null, "null", ]|[NULL, 'null', '']|
    [p\'q, r"s"t]|['p\'q', rst]|
SELECT s, TRY_CAST(s AS STRUCT(a INT, b VARCHAR))::VARCHAR FROM unnest(['{}', '{b:}', $${'a': 1, "b": 'q'}$$, '{c: 1}', '{a: 1, a: 2}', '{a: 1,}', '(1, x)', '(1,)', '(1, x, y)']) t(s)
    VARCHAR|VARCHAR|
    (1, x)|{'a': 1, 'b': x}|
    (1, x, y)|NULL|
    (1,)|{'a': 1, 'b': NULL}|
    {'a': 1, "b": 'q'}|{'a': 1, 'b': q}|
    {a: 1, a: 2}|NULL|
    {a: 1,}|NULL|
    {b:}|{'a': NULL, 'b': ''}|
    {c: 1}|NULL|
    {}|{'a': NULL, 'b': NULL}|
SELECT ['p\q']::VARCHAR, {a: 'p\q'}::VARCHAR, MAP {'p\q': ' '}::VARCHAR, [chr(8195)]::VARCHAR
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    ['p\\q']|{'a': 'p\\q'}|{'p\\q'=' '}|[ ]|

-- Map keys
SELECT s, TRY_CAST(s AS MAP(INT, INT))::VARCHAR FROM unnest(['{1=1,1=2}', '{1=1,2=x}', '{1=1,01=2}', '{x=1}', '{null=1}', '{}', '{3=4}']) t(s)
    VARCHAR|VARCHAR|
    {1=1,01=2}|NULL|
    {1=1,1=2}|NULL|
    {1=1,2=x}|{1=1, 2=NULL}|
    {3=4}|{3=4}|
    {null=1}|NULL|
    {x=1}|NULL|
    {}|{}|
SELECT TRY_CAST('{p=1,p=2}' AS MAP(VARCHAR, INT)), TRY_CAST(MAP {'p': 1} AS MAP(INT, INT)), TRY_CAST('[{a=1,a=2}, {a=1}]' AS MAP(VARCHAR, INT)[])::VARCHAR
    MAP(VARCHAR, INTEGER)|MAP(INTEGER, INTEGER)|VARCHAR|
    NULL|NULL|[NULL, {a=1}]|
SELECT MAP {'2': 1, '02': 1}::MAP(INT, INT)
    error|
SELECT [MAP {1.1: 1, 1.2: 1}]::MAP(INT, INT)[]
    error|

-- To JSON
SELECT {k: 'p'}::JSON, ['p']::JSON, DATE '2020-01-02'::JSON, to_json((1, 'p')), to_json('p'), to_json('[1, 2]'::JSON), to_json(NULL), ' [1, 2] '::JSON
    JSON|JSON|JSON|JSON|JSON|JSON|JSON|JSON|
    {"k":"p"}|["p"]|"2020-01-02"|[1,"p"]|"p"|[1,2]|NULL| [1, 2] |
SELECT 1.50::JSON, 1e20::JSON, 1e21::JSON, 1e-7::JSON, '-inf'::DOUBLE::JSON, 12345678901234567890.120::JSON, true::JSON, 'a\xFF'::BLOB::JSON, INTERVAL 1 DAY::JSON, to_json(chr(31) || '"é\')
    JSON|JSON|JSON|JSON|JSON|JSON|JSON|JSON|JSON|JSON|
    1.5|100000000000000000000.0|1e21|1e-7|-Infinity|12345678901234567890.120|true|"a\\xFF"|"1 day"|"\u001F\"é\\"|
SELECT v::JSON FROM (VALUES ({m: MAP {[1]: [NULL, {j: '[1, 2]'::JSON}]}, l: []::INT[]}), (NULL), ({m: NULL, l: [1, NULL]}), ({m: MAP {}, l: NULL})) t(v)
    JSON|
    NULL|
    {"m":null,"l":[1,null]}|
    {"m":{"[1]":[null,{"j":[1,2]}]},"l":[]}|
    {"m":{},"l":null}|
SELECT s, TRY_CAST(s AS JSON), json_valid(s) FROM unnest(['{oops', '', '[inf]', '-NaN', 'infi', '1 2', '[1,]', '01', '1234567890123456789.5e1', '12345678x']) t(s)
    VARCHAR|JSON|BOOLEAN|
    -NaN|-NaN|true|
    01|NULL|false|
    1 2|NULL|false|
    1234567890123456789.5e1|1234567890123456789.5e1|true|
    12345678x|NULL|false|
    [1,]|[1,]|true|
    [inf]|[inf]|true|
    infi|NULL|false|
    {oops|NULL|false|
    |NULL|false|
SELECT 'oops'::JSON
    error|
SELECT ['{"p":1}'::JSON]::VARCHAR, TRY_CAST('[null]' AS JSON[])[1] IS NULL, {a: '"x"'::JSON}::VARCHAR, [['1'::JSON, NULL]]::VARCHAR, TRY_CAST('[a]' AS JSON[])
    VARCHAR|BOOLEAN|VARCHAR|VARCHAR|JSON[]|
    [{"p":1}]|false|{'a': '"x"'}|[[1, NULL]]|NULL|

-- From JSON
SELECT j, TRY_CAST(j AS INT), TRY_CAST(j AS FLOAT), TRY_CAST(j AS DECIMAL(10, 2)), TRY_CAST(j AS DATE), TRY_CAST(j AS INTERVAL)::VARCHAR, j::VARCHAR FROM unnest(['null', 'true', ' 12 ', '2.5', '1e300', '"1"', '"2.5"', '"2020-01-02"', '[1]']::JSON[]) t(j)
    JSON|INTEGER|FLOAT|DECIMAL(10,2)|DATE|VARCHAR|VARCHAR|
     12 |12|12.0|12.00|NULL|NULL| 12 |
    "1"|1|1.0|1.00|NULL|00:00:01|"1"|
    "2.5"|NULL|2.5|2.50|NULL|00:00:02.5|"2.5"|
    "2020-01-02"|NULL|NULL|NULL|2020-01-02|NULL|"2020-01-02"|
    1e300|NULL|NULL|NULL|NULL|NULL|1e300|
    2.5|2|2.5|2.50|NULL|NULL|2.5|
    [1]|NULL|NULL|NULL|NULL|NULL|[1]|
    null|NULL|NULL|NULL|NULL|NULL|null|
    true|1|1.0|1.00|NULL|NULL|true|
SELECT j, TRY_CAST(j AS INT[])::VARCHAR, TRY_CAST(j AS VARCHAR[])::VARCHAR, TRY_CAST(j AS JSON[])::VARCHAR, TRY_CAST(j AS TUPLE(INT, VARCHAR))::VARCHAR FROM unnest(['null', '1', '"[1]"', '[]', '[1,"a"]', '[null,true,1e20,[3, 4],"\u00e9"]']::JSON[]) t(j)
    JSON|VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    "[1]"|NULL|NULL|NULL|NULL|
    1|NULL|NULL|NULL|NULL|
    [1,"a"]|[1, NULL]|[1, a]|[1, "a"]|(1, a)|
    []|[]|[]|[]|(NULL, NULL)|
    [null,true,1e20,[3, 4],"\u00e9"]|[NULL, 1, NULL, NULL, NULL]|[NULL, true, 1e+20, '[3,4]', é]|[NULL, true, 100000000000000000000.0, [3,4], "é"]|(NULL, true)|
    null|NULL|NULL|NULL|NULL|
SELECT j, TRY_CAST(j AS MAP(VARCHAR, INT))::VARCHAR, TRY_CAST(j AS STRUCT(q INT))::VARCHAR FROM unnest(['{"p":1,"q":2}', '{"p":1}', '{"Q":1}', '{"q":1,"q":2}', '{"q":"x"}', '{}', 'null', '[1]']::JSON[]) t(j)
    JSON|VARCHAR|VARCHAR|
    [1]|NULL|{'q': NULL}|
    null|NULL|NULL|
    {"Q":1}|{Q=1}|{'q': NULL}|
    {"p":1,"q":2}|{p=1, q=2}|{'q': 2}|
    {"p":1}|{p=1}|{'q': NULL}|
    {"q":"x"}|{q=NULL}|{'q': NULL}|
    {"q":1,"q":2}|NULL|{'q': 1}|
    {}|{}|{'q': NULL}|
SELECT '{"a":[1],"b":{"c":"x"}}'::JSON::STRUCT(b MAP(VARCHAR, VARCHAR), a INT[])::VARCHAR
    VARCHAR|
    {'b': {c=x}, 'a': [1]}|
SELECT '{"a":1,"b":2}'::JSON::STRUCT(a INT)
    error|
SELECT '{"a":1}'::JSON::STRUCT(a INT, b INT)
    error|
SELECT '[1]'::JSON::INT
    error|
SELECT j::INT k, count(*), count(j::INT) FROM (SELECT (CASE WHEN i % 2 = 0 THEN 'null' ELSE '0' END)::JSON j FROM range(10) t(i)) GROUP BY k
    INTEGER|BIGINT|BIGINT|
    0|5|5|
    NULL|5|0|

-- JSON subscripts, coercion and functions
SELECT j[1], j[-1], j['a'], j['1'], j['a.b'], j.a, j.a[0], j->'a'->>0 FROM unnest(['[7, 8, 9]', '{"a": [5], "a.b": 6}']::JSON[]) t(j)
    JSON|JSON|JSON|JSON|JSON|JSON|JSON|VARCHAR|
    8|9|NULL|8|NULL|NULL|NULL|NULL|
    NULL|NULL|[5]|NULL|6|[5]|5|5|
SELECT ('[7, 8]'::JSON)."1", ('{"a": {"b": 1}}'::JSON).a.b, '{"a\"b": 1}' -> '$."a\"b"', '[1]' -> '$[#]', '[1]' -> '$[12345678901]', '[1, 2]' -> '/01'
    JSON|JSON|JSON|JSON|JSON|JSON|
    NULL|1|1|NULL|NULL|NULL|
SELECT j < 3, j = 2, j IN (2, 7), j = '2', upper(j), length(j), j || 'x' FROM unnest(['10', '2', '2.0']::JSON[]) t(j)
    BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|VARCHAR|BIGINT|VARCHAR|
    false|false|false|false|10|2|10x|
    true|true|true|false|2.0|3|2.0x|
    true|true|true|true|2|1|2x|
SELECT typeof(coalesce('1'::JSON, '2'::VARCHAR)), typeof(['1'::JSON, 2]), '[1,2]'::JSON = [1, 2], {a: 1} -> 'a', json_array_length([1, 2]), array_to_string(['1'::JSON, '2'], '-')
    VARCHAR|VARCHAR|BOOLEAN|JSON|UBIGINT|VARCHAR|
    JSON|JSON[]|true|1|2|1-2|
SELECT '"a"'::JSON = 'a'
    error|
SELECT json_extract(NULL, ['$.p']), '{"\"p / q\"": 1}' -> '"p / q"', json_extract('{"a": 1}', ['a', 'b'])::VARCHAR, typeof(json_extract('[1]', '$[*]'))
    JSON[]|JSON|VARCHAR|VARCHAR|
    NULL|NULL|[1, NULL]|JSON[]|
SELECT json_type(j), json(j), j ->> '$', json_keys(j), json_array_length(j) FROM unnest(['nan', 'null', '-0', '18446744073709551615', '18446744073709551616', '{"a": 1}']::JSON[]) t(j)
    VARCHAR|JSON|VARCHAR|VARCHAR[]|UBIGINT|
    BIGINT|0|0|[]|0|
    DOUBLE|18446744073709551616|18446744073709551616|[]|0|
    DOUBLE|nan|nan|[]|0|
    NULL|null|NULL|[]|0|
    OBJECT|{"a":1}|{"a":1}|[a]|0|
    UBIGINT|18446744073709551615|18446744073709551615|[]|0|
SELECT '{"a": {"b": 1}, "a": {"c": 2}}' -> '$.a.c', '{"a": 1, "a": 2}' -> 'a'
    JSON|JSON|
    NULL|1|

-- In a time zone
SET TimeZone = 'Asia/Tokyo'
SELECT TIME '01:02:03'::TIMETZ::VARCHAR, '01:02:03'::TIMETZ::VARCHAR, TIMESTAMPTZ '2020-01-01 01:02:03+02'::TIMETZ::VARCHAR, to_json([TIMESTAMPTZ '2020-01-01 01:02:03+02'])
    VARCHAR|VARCHAR|VARCHAR|JSON|
    01:02:03+09|01:02:03+09|08:02:03+09|["2020-01-01 08:02:03+09"]|
SELECT '[2020-01-01]'::TIMESTAMPTZ[]::VARCHAR, {a: DATE '2020-01-01'}::STRUCT(a TIMESTAMPTZ)::VARCHAR, MAP {1: TIMESTAMPTZ '2020-01-01 20:00:00+00'}::MAP(INT, DATE)::VARCHAR, 'infinity'::TIMESTAMPTZ::DATE::VARCHAR, DATE '-infinity'::TIMESTAMPTZ::VARCHAR
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    ['2020-01-01 00:00:00+09']|{'a': '2020-01-01 00:00:00+09'}|{1=2020-01-02}|infinity|-infinity|
