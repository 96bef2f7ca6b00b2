-- Lists
SELECT [1, 2.5, NULL], ARRAY['a'], [[1], []], [1, 2, 3][2], [1, 2, 3][-1], [1][5], [1, 2, 3][0:2], [1, 2, 3][-2:], [1, 2, 3][:1], [1, 2][3:9], 'héllo'[2:3], 'hello'[-1], 'hello'[9]
    DECIMAL(11,1)[]|VARCHAR[]|INTEGER[][]|INTEGER|INTEGER|INTEGER|INTEGER[]|INTEGER[]|INTEGER[]|INTEGER[]|VARCHAR|VARCHAR|VARCHAR|
    [1.0, 2.5, NULL]|[a]|[[1], []]|2|3|NULL|[1, 2]|[2, 3]|[1]|[]|él|o||
SELECT list_concat([1], NULL, [2.5]), [1] || [2], [1] || NULL::INT[], list_append(NULL, 1), list_prepend(0, [1]), flatten([[1], NULL, [2]]), list_reverse([1, NULL]), range(3), generate_series(5, 1, -2), range(1, 1)
    DECIMAL(11,1)[]|INTEGER[]|INTEGER[]|INTEGER[]|INTEGER[]|INTEGER[]|INTEGER[]|BIGINT[]|BIGINT[]|BIGINT[]|
    [1.0, 2.5]|[1, 2]|NULL|[1]|[0, 1]|[1, 2]|[NULL, 1]|[0, 1, 2]|[5, 3, 1]|[]|
SELECT list_contains([1, NULL], 2), list_contains([1], NULL), list_contains([[1]], [1]), list_position([1, NULL], NULL), list_position([1], 3), list_has_any([1, NULL], [NULL]), list_has_all([1, 2], [2]), list_sort(list_intersect([3, 1, 1], [1, 3]))
    BOOLEAN|BOOLEAN|BOOLEAN|INTEGER|INTEGER|BOOLEAN|BOOLEAN|INTEGER[]|
    false|NULL|true|2|NULL|false|true|[1, 3]|
SELECT list_sort([2, NULL, 1]), list_sort(['b', NULL, 'a'], 'DESC', 'NULLS FIRST'), list_reverse_sort([2, NULL, 1]), list_sort(list_distinct([3, 1, NULL, 3])), list_unique([1, NULL, 1]), list_sort([]::INT[]), list_sort(NULL::INT[])
    INTEGER[]|VARCHAR[]|INTEGER[]|INTEGER[]|UBIGINT|INTEGER[]|INTEGER[]|
    [1, 2, NULL]|[NULL, b, a]|[2, 1, NULL]|[1, 3]|1|[]|NULL|
SELECT array_to_string([1, NULL, 2], '-'), array_to_string([]::INT[], '-'), list_sum([1, 2]), list_avg([1, NULL]), list_count([1, NULL]), list_max([]::INT[]), list_count(NULL::INT[]), list_aggregate([1, 2], 'string_agg', '-'), list_median([1, 2, 9]), list_last(['a', 'b']), list_mode([1, 2, 2])
    VARCHAR|VARCHAR|HUGEINT|DOUBLE|BIGINT|INTEGER|BIGINT|VARCHAR|DOUBLE|VARCHAR|INTEGER|
    1-2||3|1|1|NULL|NULL|1-2|2|b|2|
SELECT id, list_transform(range(a), lambda x, i: x * b + i), list_filter([s, w, NULL], lambda x: len(x) > b // 4), list_reduce(range(1, b + 2), lambda p, q: p * 3 % 1000 + q + id), list_contains([a, b], id % 5) FROM t
    INTEGER|BIGINT[]|VARCHAR[]|BIGINT|BOOLEAN|
    5000 rows, f1ae9d9cb52d1e5241afa5134341d533|
SELECT list_transform([[1, 2], NULL, []], lambda l: list_transform(l, lambda x: x + len(l))), [x * 2 FOR x IN [1, 2, 3] IF x <> 2], list_reduce([1, 2], lambda a, x, i: a + x * i, 10), [1, 2].list_transform(lambda id: id + v.id) FROM v WHERE id = 3
    BIGINT[][]|INTEGER[]|BIGINT|INTEGER[]|
    [[3, 4], NULL, []]|[2, 6]|15|[4, 5]|
SELECT list_transform([a], lambda x: x + 1) k, list_transform(list(b ORDER BY b)[1:2], lambda x: x + count(*)) FROM v GROUP BY list_transform([a], lambda x: x + 1)
    INTEGER[]|BIGINT[]|
    [-1]|[32]|
    [0]|[1]|
    [1]|[20, 26]|
    [2]|[23]|
    [3]|[8, 24]|
    [NULL]|[8, 31]|
SELECT list_reduce([]::INT[], lambda a, x: a + x)
    error|
SELECT ARRAY(SELECT id FROM v WHERE id < 3 ORDER BY id DESC), len(ARRAY(SELECT id FROM e))
    INTEGER[]|BIGINT|
    [2, 1, 0]|0|
-- Structs, maps and casts between them
SELECT z, z.b, z['a'], struct_pack(id, n := 2), struct_insert({'a': 1}, c := [2]), (1, 'a'), (1, 'a')[2] FROM (SELECT id, {'a': 1, b: 'x'} z FROM v WHERE id = 1)
    STRUCT(a INTEGER, b VARCHAR)|VARCHAR|INTEGER|STRUCT(id INTEGER, n INTEGER)|STRUCT(a INTEGER, c INTEGER[])|TUPLE(INTEGER, VARCHAR)|VARCHAR|
    {'a': 1, 'b': x}|x|1|{'id': 1, 'n': 2}|{'a': 1, 'c': [2]}|(1, a)|a|
SELECT s.* FROM (SELECT {'a': 1, 'b': NULL::INT} s)
    INTEGER|INTEGER|
    1|NULL|
SELECT {'a': 1, 'A': 2}
    error|
SELECT MAP {'k': 1, 'l': NULL} m, m['k'], m['z'], map_keys(m), map_values(m), map_entries(m), cardinality(m), map_contains(m, 'l'), map_extract(m, 'k'), map_extract(m, 'z'), map([1], ['a']), map_from_entries([(1, 'a')])
    MAP(VARCHAR, INTEGER)|INTEGER|INTEGER|VARCHAR[]|INTEGER[]|STRUCT(key VARCHAR, value INTEGER)[]|UBIGINT|BOOLEAN|INTEGER[]|INTEGER[]|MAP(INTEGER, VARCHAR)|MAP(INTEGER, VARCHAR)|
    {k=1, l=NULL}|1|NULL|[k, l]|[1, NULL]|[{'key': k, 'value': 1}, {'key': l, 'value': NULL}]|2|true|[1]|[]|{1=a}|{1=a}|
SELECT map([1, 1], [2, 3])
    error|
SELECT [1.5, NULL]::INT[], {'a': 1, 'b': 2}::STRUCT(b TEXT, a DOUBLE), MAP {1: 2}::MAP(TEXT, TEXT), try_cast(['1', 'x'] AS INT[]), '[1, NULL]'::INT[], '{a: 1, b: [x, ''y, z'']}'::STRUCT(a INT, b TEXT[]), '{a=1}'::MAP(TEXT, INT), try_cast('1' AS INT[])
    INTEGER[]|STRUCT(b VARCHAR, a DOUBLE)|MAP(VARCHAR, VARCHAR)|INTEGER[]|INTEGER[]|STRUCT(a INTEGER, b VARCHAR[])|MAP(VARCHAR, INTEGER)|INTEGER[]|
    [2, NULL]|{'b': 2, 'a': 1.0}|{1=2}|[1, NULL]|[1, NULL]|{'a': 1, 'b': [x, 'y, z']}|{a=1}|NULL|
SELECT [1, NULL] = [1, NULL], [1, NULL] < [1, 2], [] < [1], {'a': NULL} = {'a': 1}, [1] IN ([2], [1]), coalesce(NULL, [1], [2.5]), CASE WHEN false THEN {'a': 1} ELSE {'a': 2.5} END, greatest([1], [0, 5])
    BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|BOOLEAN|DECIMAL(11,1)[]|STRUCT(a DECIMAL(11,1))|INTEGER[]|
    true|false|true|false|true|[1.0]|{'a': 2.5}|[1]|
-- JSON
CREATE VIEW docs AS SELECT '{"a":"x\"é", "b":[1, {"c":true}], "n":null, "f":1.50, "k.l":-2}' j
SELECT j->'a', j->>'a', j->'$.b[1]', j->'$.b[#-1].c', j->>'n', j->'/b/0', j->'b'->0, j->>'$.b[*]', j->>'b', j->'f', j->>'z', j->>'$."k.l"', (j->>'$.b[0]')::INT + 1, json_extract_string(j, ['a', 'f']) FROM docs
    JSON|VARCHAR|JSON|JSON|VARCHAR|JSON|JSON|VARCHAR[]|VARCHAR|JSON|VARCHAR|VARCHAR|INTEGER|VARCHAR[]|
    "x\"é"|x"é|{"c":true}|true|NULL|1|1|[1, '{"c":true}']|[1,{"c":true}]|1.5|NULL|-2|2|['x"é', 1.5]|
SELECT json_type(j), json_type(j, 'a'), json_type(j, '$.b[0]'), json_type(j, 'f'), json_array_length(j, 'b'), json_array_length(j), json_keys(j), json_valid(j), json_valid('{'), json_valid('1 2'), json(' [1, 2] ') FROM docs
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|UBIGINT|UBIGINT|VARCHAR[]|BOOLEAN|BOOLEAN|BOOLEAN|JSON|
    OBJECT|VARCHAR|UBIGINT|DOUBLE|2|0|[a, b, n, f, k.l]|true|false|false|[1,2]|
SELECT json_extract('{"a":1,', 'a')
    error|
SELECT to_json({'a': 1, 'b': [DATE '2020-01-01', NULL], 'c': 'x"', 'm': MAP {1: true}})
    JSON|
    {"a":1,"b":["2020-01-01",null],"c":"x\"","m":{"1":true}}|
SELECT count(j->>'a'), count(*) FROM (SELECT '{"' || coalesce(s, '') || '":1}' j FROM u) GROUP BY j->>'a'
    BIGINT|BIGINT|
    0|270|
    30|30|
-- Strings
SELECT ascii(''), unicode(''), ascii('é'), chr(233), concat_ws(',', 1, NULL, 'a'), string_split('a,,b', ','), string_split('', ','), string_split('aé', ''), translate('abc', 'ab', 'x'), strip_accents('éñ'), length(nfc_normalize('e' || chr(769))), levenshtein('kitten', 'sitting')
    INTEGER|INTEGER|INTEGER|VARCHAR|VARCHAR|VARCHAR[]|VARCHAR[]|VARCHAR[]|VARCHAR|VARCHAR|BIGINT|BIGINT|
    0|-1|233|é|1,a|[a, '', b]|['']|[a, é]|xc|en|1|3|
SELECT regexp_split_to_array('a1b22c', '\d+'), regexp_split_to_array('ab', ''), regexp_extract_all('a1b22', '\d+'), regexp_extract_all('a1', '(a)|(1)', 1), 'a.c' GLOB '[!b].?', 'abc' ^@ 'ab', 'a'.upper(), e'a\tb\'', $$it's$$
    VARCHAR[]|VARCHAR[]|VARCHAR[]|VARCHAR[]|BOOLEAN|BOOLEAN|VARCHAR|VARCHAR|VARCHAR|
    [a, b, c]|[a, b]|[1, 22]|[a, NULL]|true|true|A|a	b'|it's|
SELECT count(*) FROM u WHERE regexp_matches(w, s || '.?' || abs(a))
    BIGINT|
    16|
SELECT hex(255), hex('a'), hex(-1), to_base64('a'::BLOB), from_base64('YQ=='), decode(encode('é')), octet_length(encode('é')), sha1('a'), sha256('a'), md5('a'::BLOB)
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|BLOB|VARCHAR|BIGINT|VARCHAR|VARCHAR|VARCHAR|
    FF|61|FFFFFFFFFFFFFFFF|YQ==|61|é|2|86f7e437faa5a7fce15d1ddcb9eaeaea377667b8|ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb|0cc175b9c0f1b6a831c399e269772661|
SELECT format('{} {:.2f} {:>5}|{:*^5}|{:,} {{}} {:05d}', 1, 2.005::DOUBLE, 'a', 'b', 1234567, -4), format('{1}{0}', 'a', '$1'), printf('%5d|%-3s|%.1f %x %% %.2e', 1, 'a', 2.25::DOUBLE, 255, 12345.678::DOUBLE)
    VARCHAR|VARCHAR|VARCHAR|
    1 2.00     a|**b**|1,234,567 {} -0004|$1a|    1|a  |2.2 ff % 1.23e+04|
SELECT format('{} {}', 1)
    error|
SELECT chr(-1)
    error|
-- Numbers
SELECT ~5, gcd(12, 18), lcm(4, -6), factorial(20), even(2.5), log(2, 8), round_even(2.5::DOUBLE, 0), tanh(1), cot(1)
    INTEGER|BIGINT|BIGINT|HUGEINT|DOUBLE|DOUBLE|DOUBLE|DOUBLE|DOUBLE|
    -6|6|12|2432902008176640000|4|3|2|0.761594156|0.6420926159|
SELECT factorial(40)
    error|
-- Dates and intervals
SELECT strftime(TIMESTAMP '2024-03-05 07:08:09.123456', '%a %A %w %u %d %-d %b %B %m %-m %y %Y %G %V %H %-H %I %-I %p %M %S %f %g %j %-j %U %W %c %X é%%'), strftime('%Y', DATE '0099-01-01'), dayname(DATE '2024-03-05'), monthname(DATE '2024-03-05')
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    Tue Tuesday 2 2 05 5 Mar March 03 3 24 2024 2024 10 07 7 07 7 AM 08 09 123456 123 065 65 09 10 2024-03-05 07:08:09 07:08:09 é%|0099|Tuesday|March|
SELECT strftime(d, '%Y-%m %U %W %V %a'), count(*) FROM t GROUP BY 1
    VARCHAR|BIGINT|
    1595 rows, 695d8e5aa41653fdb218b07480119d2c|
SELECT strptime('5/3/24 7pm', '%d/%m/%y %I%p'), strptime('2024-01-01 10:00 +0200', '%Y-%m-%d %H:%M %z'), try_strptime('x', '%Y'), strptime('03  mar 2020', ['%Y', '%d %b %Y']), strptime('10:11', '%H:%M'), strptime('2020 045 1.5', '%Y %j %S.%f'), strptime('69', '%y'), strptime('68', '%y'), try_strptime('2023-02-29', '%Y-%m-%d')
    TIMESTAMP|TIMESTAMP WITH TIME ZONE|TIMESTAMP|TIMESTAMP|TIMESTAMP|TIMESTAMP|TIMESTAMP|TIMESTAMP|TIMESTAMP|
    2024-03-05 19:00:00.0|2024-01-01T08:00Z|NULL|2020-03-03 00:00:00.0|1900-01-01 10:11:00.0|2020-02-14 00:00:01.5|1969-01-01 00:00:00.0|2068-01-01 00:00:00.0|NULL|
SELECT strptime('2020-01-01x', '%Y-%m-%d')
    error|
SELECT age(TIMESTAMP '2024-03-01 01:00', TIMESTAMP '2023-01-31 02:00'), age(DATE '2023-01-31', DATE '2024-03-01'), date_sub('month', DATE '2024-01-31', DATE '2024-02-29'), date_sub('hour', TIMESTAMP '2024-01-01 10:30', TIMESTAMP '2024-01-01 08:45'), date_add(DATE '2020-01-01', INTERVAL 1 DAY)
    INTERVAL|INTERVAL|BIGINT|BIGINT|TIMESTAMP|
    1 year 1 month 23:00:00|-1 year -1 month -1 day|1|-1|2020-01-02 00:00:00.0|
SELECT time_bucket(INTERVAL 5 MINUTE, TIMESTAMP '1999-01-01 10:07'), time_bucket(INTERVAL 2 WEEK, DATE '2024-01-10'), time_bucket(INTERVAL 5 MONTH, DATE '2024-01-10'), time_bucket('1 day', TIMESTAMP '2024-01-10 01:00', TIMESTAMP '2000-01-01 06:00')
    TIMESTAMP|DATE|DATE|TIMESTAMP|
    1999-01-01 10:05:00.0|2024-01-01|2023-10-01|2024-01-09 06:00:00.0|
SELECT epoch_ms(5), epoch_ms(DATE '1970-01-02'), epoch_us(TIMESTAMP '1970-01-01 00:00:01'), epoch_ns(DATE '1970-01-02'), to_timestamp(1.5), make_timestamp(5), make_timestamp(2020, 2, 29, 1, 2, 3.5), make_time(1, 2, 3), yearweek(DATE '2021-01-01'), decade(DATE '2021-01-01'), millisecond(TIME '00:00:01.5')
    TIMESTAMP|BIGINT|BIGINT|BIGINT|TIMESTAMP WITH TIME ZONE|TIMESTAMP|TIMESTAMP|TIME|BIGINT|BIGINT|BIGINT|
    1970-01-01 00:00:00.005|86400000|1000000|86400000000000|1970-01-01T00:00:01.500Z|1970-01-01 00:00:00.000005|2020-02-29 01:02:03.5|01:02:03|202053|202|1500|
SELECT INTERVAL '1 month 2 days' / 4, INTERVAL 1 DAY * 1.5, year(INTERVAL 14 MONTH), month(INTERVAL 14 MONTH), hour(INTERVAL 30 HOUR), epoch(INTERVAL '1 year 1 month'), extract(day FROM TIMESTAMP '2020-03-01' - TIMESTAMP '2020-02-01'), TIME '23:00' + INTERVAL 2 HOUR, DATE '2020-01-01' + TIME '01:00'
    INTERVAL|INTERVAL|BIGINT|BIGINT|BIGINT|DOUBLE|BIGINT|TIME|TIMESTAMP|
    8 days|1 day 12:00:00|1|2|30|3.41496E+7|29|01:00|2020-01-01 01:00:00.0|
SELECT now() = current_timestamp, current_date = today(), year(now()) > 2020, typeof(current_date)
    BOOLEAN|BOOLEAN|BOOLEAN|VARCHAR|
    true|true|true|DATE|
-- Time zones
SELECT (TIMESTAMP '2026-03-08 02:30' AT TIME ZONE 'America/New_York')::TEXT, (TIMESTAMP '2026-11-01 01:30' AT TIME ZONE 'America/New_York')::TEXT, TIMESTAMPTZ '2026-07-01 12:00Z' AT TIME ZONE 'Asia/Kolkata', TIMESTAMPTZ '2026-07-01 12:00 Europe/Lisbon'::TEXT
    VARCHAR|VARCHAR|TIMESTAMP|VARCHAR|
    2026-03-08 07:30:00+00|2026-11-01 06:30:00+00|2026-07-01 17:30:00.0|2026-07-01 11:00:00+00|
SET TimeZone = 'America/New_York'
CREATE VIEW instants AS SELECT TIMESTAMPTZ '2026-03-07 04:30:00+00' + to_hours(id * 5) z FROM v UNION ALL SELECT TIMESTAMPTZ '2026-11-01 05:30:00+00'
SELECT z::TEXT, z::DATE, z::TIMESTAMP, hour(z), day(z), epoch(z), date_trunc('day', z)::TEXT, date_trunc('hour', z - INTERVAL 2 HOUR)::TEXT, (z + INTERVAL 1 DAY)::TEXT, (z - INTERVAL 24 HOUR)::TEXT, strftime(z, '%d %H %z') FROM instants WHERE day(z) IN (1, 6, 7, 8)
    VARCHAR|DATE|TIMESTAMP|BIGINT|BIGINT|DOUBLE|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    2026-03-06 23:30:00-05|2026-03-06|2026-03-06 23:30:00.0|23|6|1.7728578E+9|2026-03-06 00:00:00-05|2026-03-06 21:00:00-05|2026-03-07 23:30:00-05|2026-03-05 23:30:00-05|06 23 -05|
    2026-03-07 04:30:00-05|2026-03-07|2026-03-07 04:30:00.0|4|7|1.7728758E+9|2026-03-07 00:00:00-05|2026-03-07 02:00:00-05|2026-03-08 04:30:00-04|2026-03-06 04:30:00-05|07 04 -05|
    2026-03-07 09:30:00-05|2026-03-07|2026-03-07 09:30:00.0|9|7|1.7728938E+9|2026-03-07 00:00:00-05|2026-03-07 07:00:00-05|2026-03-08 09:30:00-04|2026-03-06 09:30:00-05|07 09 -05|
    2026-03-07 14:30:00-05|2026-03-07|2026-03-07 14:30:00.0|14|7|1.7729118E+9|2026-03-07 00:00:00-05|2026-03-07 12:00:00-05|2026-03-08 14:30:00-04|2026-03-06 14:30:00-05|07 14 -05|
    2026-03-07 19:30:00-05|2026-03-07|2026-03-07 19:30:00.0|19|7|1.7729298E+9|2026-03-07 00:00:00-05|2026-03-07 17:00:00-05|2026-03-08 19:30:00-04|2026-03-06 19:30:00-05|07 19 -05|
    2026-03-08 00:30:00-05|2026-03-08|2026-03-08 00:30:00.0|0|8|1.7729478E+9|2026-03-08 00:00:00-05|2026-03-07 22:00:00-05|2026-03-09 00:30:00-04|2026-03-07 00:30:00-05|08 00 -05|
    2026-03-08 06:30:00-04|2026-03-08|2026-03-08 06:30:00.0|6|8|1.7729658E+9|2026-03-08 00:00:00-05|2026-03-08 04:00:00-04|2026-03-09 06:30:00-04|2026-03-07 05:30:00-05|08 06 -04|
    2026-03-08 11:30:00-04|2026-03-08|2026-03-08 11:30:00.0|11|8|1.7729838E+9|2026-03-08 00:00:00-05|2026-03-08 09:00:00-04|2026-03-09 11:30:00-04|2026-03-07 10:30:00-05|08 11 -04|
    2026-03-08 16:30:00-04|2026-03-08|2026-03-08 16:30:00.0|16|8|1.7730018E+9|2026-03-08 00:00:00-05|2026-03-08 14:00:00-04|2026-03-09 16:30:00-04|2026-03-07 15:30:00-05|08 16 -04|
    2026-03-08 21:30:00-04|2026-03-08|2026-03-08 21:30:00.0|21|8|1.7730198E+9|2026-03-08 00:00:00-05|2026-03-08 19:00:00-04|2026-03-09 21:30:00-04|2026-03-07 20:30:00-05|08 21 -04|
    2026-11-01 01:30:00-04|2026-11-01|2026-11-01 01:30:00.0|1|1|1.793511E+9|2026-11-01 00:00:00-04|2026-10-31 23:00:00-04|2026-11-02 01:30:00-05|2026-10-31 01:30:00-04|01 01 -04|
SELECT count(*), max(date_diff('hour', TIMESTAMPTZ '2026-03-07', z)), max(date_diff('day', TIMESTAMPTZ '2026-03-07', z)) FROM instants WHERE z >= '2026-03-08' AND z < DATE '2026-03-09'
    BIGINT|BIGINT|BIGINT|
    5|44|1|
SELECT TIMESTAMP '2026-01-01 00:00'::TIMESTAMPTZ::TEXT, [TIMESTAMPTZ '2026-01-01 00:00Z']::TEXT, TIMESTAMPTZ '2026-03-09' - TIMESTAMPTZ '2026-03-08'
    VARCHAR|VARCHAR|INTERVAL|
    2026-01-01 00:00:00-05|['2025-12-31 19:00:00-05']|1 day|
SET TimeZone = 'Mars/Olympus'
    error|
SELECT lpad(v, n, f), rpad(v, n, f), repeat(v, n), reverse(v), unicode(v), ascii(v) FROM (VALUES (''), ('a'), ('é日本'), ('plain text of some length é'), (NULL)) a(v), (VALUES (-1), (0), (2), (9), (40)) b(n), (VALUES ('x'), ('ñ日z')) c(f)
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|INTEGER|INTEGER|
    50 rows, 9dfa4c633a2a51ca042f34dac63410f8|
SELECT lpad('a', 3, '')
    error|
SELECT string_split(v, g), array_to_string(string_split(v, g), '<->'), concat_ws(g, v, NULL, '', v) FROM (VALUES (''), (','), ('a,,é,'), (',a long piece of some text,b'), ('aaa'), (NULL)) a(v), (VALUES (','), (''), ('aa')) b(g)
    VARCHAR[]|VARCHAR|VARCHAR|
    18 rows, 7cfb5ec39237917876fe0c9d0b74e921|
SELECT list_concat(x, y), x || y, list_reverse(x), flatten([x, y, x]), list_string_agg(x) FROM (VALUES (['a', NULL, 'c']), ([]), ([NULL])) a(x), (VALUES (['d']), ([]), (NULL)) b(y)
    VARCHAR[]|VARCHAR[]|VARCHAR[]|VARCHAR[]|VARCHAR|
    [NULL, d]|[NULL, d]|[NULL]|[NULL, d, NULL]|NULL|
    [NULL]|NULL|[NULL]|[NULL, NULL]|NULL|
    [NULL]|[NULL]|[NULL]|[NULL, NULL]|NULL|
    []|NULL|[]|[]|NULL|
    []|[]|[]|[]|NULL|
    [a, NULL, c, d]|[a, NULL, c, d]|[c, NULL, a]|[a, NULL, c, d, a, NULL, c]|a,c|
    [a, NULL, c]|NULL|[c, NULL, a]|[a, NULL, c, a, NULL, c]|a,c|
    [a, NULL, c]|[a, NULL, c]|[c, NULL, a]|[a, NULL, c, a, NULL, c]|a,c|
    [d]|[d]|[]|[d]|NULL|
SELECT flatten(x) FROM (VALUES ([[1], NULL, [2, 3]]), ([]), (NULL), ([[]]), ([[4]])) a(x)
    INTEGER[]|
    NULL|
    [1, 2, 3]|
    [4]|
    []|
    []|
SELECT map(k, v), map_from_entries(map_entries(map(k, v))) FROM (VALUES ([1, 2], ['a', NULL]), (NULL, ['b']), ([], []), ([2, 1], ['c', 'd'])) a(k, v)
    MAP(INTEGER, VARCHAR)|MAP(INTEGER, VARCHAR)|
    NULL|NULL|
    {1=a, 2=NULL}|{1=a, 2=NULL}|
    {2=c, 1=d}|{2=c, 1=d}|
    {}|{}|
SELECT map(k, [1, 2]) FROM (VALUES ([1, 2]), ([3, 3])) a(k)
    error|
SELECT map(k, [1, 2]) FROM (VALUES ([1, 2]), ([3, NULL])) a(k)
    error|
SELECT map(k, [1, 2]) FROM (VALUES ([1, 2]), ([3])) a(k)
    error|
SELECT gcd(a, b), lcm(a, b) FROM (VALUES (0), (-12), (18), (4000000000)) x(a), (VALUES (0), (-8), (7)) y(b)
    BIGINT|BIGINT|
    0|0|
    12|0|
    18|0|
    1|126|
    1|28000000000|
    1|84|
    2|72|
    4000000000|0|
    4|24|
    7|0|
    8|0|
    8|4000000000|
SELECT make_date(y, 2, d) FROM (VALUES (2024, 29), (-44, 28), (1900, 1)) a(y, d)
    DATE|
    -0044-02-28|
    1900-02-01|
    2024-02-29|
SELECT make_date(y, 2, 29) FROM (VALUES (2024), (1900)) a(y)
    error|
SELECT TIMESTAMP '2024-01-31 10:00:00' + to_months(n), TIMESTAMP '2024-01-31 10:00:00' - to_hours(n), to_weeks(n), chr(n + 232) FROM (VALUES (0), (1), (-13), (70000)) a(n)
    TIMESTAMP|TIMESTAMP|INTERVAL|VARCHAR|
    2022-12-31 10:00:00.0|2024-01-31 23:00:00.0|-91 days|Û|
    2024-01-31 10:00:00.0|2024-01-31 10:00:00.0|00:00:00|è|
    2024-02-29 10:00:00.0|2024-01-31 09:00:00.0|7 days|é|
    7857-05-31 10:00:00.0|2016-02-05 18:00:00.0|490000 days|𑉘|
SELECT epoch_ms(make_timestamp(u)) FROM (VALUES (1499), (2500), (-1499), (-2500)) a(u)
    BIGINT|
    -1|
    -3|
    1|
    3|
-- Long values
SELECT t.id, levenshtein(repeat(t.w, t.b // 4) || t.s, repeat(u.w, u.b // 4)), levenshtein(t.s, u.s), levenshtein(t.w || 'x' || u.w, t.w || u.w) FROM t JOIN u ON t.id % 300 = u.id
    INTEGER|BIGINT|BIGINT|BIGINT|
    5000 rows, 7384878f9f20282bf5e1b385d83fc682|
SELECT levenshtein(repeat('ab', 32), repeat('ba', 32)), levenshtein(repeat('ab', 64), repeat('b', 65)), levenshtein('', repeat('a', 70))
    BIGINT|BIGINT|BIGINT|
    2|64|70|
-- Each day of more than one cycle of the calendar, on both sides of the year 0
SELECT sum(dayofyear(d) * i), sum(year(d) * i), sum(week(d) * i), sum(month(d) * day(d) * i) FROM (SELECT i, DATE '1970-01-01' + (i + k)::INT AS d FROM range(150000) a(i), (VALUES (-30000), (-800000)) b(k))
    HUGEINT|HUGEINT|HUGEINT|HUGEINT|
    4118784788425|24908671071335|598093901319|2314963121150|
SELECT levenshtein('é', 'e'), levenshtein('日本😀', '本'), levenshtein(repeat('é日', 70), repeat('日è', 71)), make_timestamp_ns(1700000000123456789)::VARCHAR, -2147483648 - 1, -9223372036854775808
    BIGINT|BIGINT|BIGINT|VARCHAR|BIGINT|BIGINT|
    1|2|72|2023-11-14 22:13:20.123456789|-2147483649|-9223372036854775808|
