SELECT count(*), count(a), sum(a), sum(m), sum(x), avg(big), avg(m), min(s), max(w), min(d), max(f), min(x), bool_and(f), count_if(f) FROM t
    BIGINT|BIGINT|HUGEINT|DECIMAL(38,2)|DOUBLE|DOUBLE|DOUBLE|VARCHAR|VARCHAR|DATE|BOOLEAN|DOUBLE|BOOLEAN|HUGEINT|
    5000|4555|4566|232866.83|129804|494206733.2|49.53559455||éffeed84c7cb1ae7b|1969-06-01|true|-2E+1|false|1955|
SELECT count(*), count(a), sum(a), avg(x), min(s), median(x), stddev(x), count(DISTINCT a) FROM e
    BIGINT|BIGINT|HUGEINT|DOUBLE|VARCHAR|DOUBLE|DOUBLE|BIGINT|
    0|0|NULL|NULL|NULL|NULL|NULL|0|
SELECT a, count(*) FROM e GROUP BY a
    INTEGER|BIGINT|
SELECT s, f, count(*), sum(m), avg(b), min(w), max(x), sum(id) FILTER (WHERE a > 0) FROM t GROUP BY ALL
    VARCHAR|BOOLEAN|BIGINT|DECIMAL(38,2)|DOUBLE|VARCHAR|DOUBLE|HUGEINT|
    21 rows, 5ffb4d9d3d67ba5386dab60fdf27ae56|
SELECT w, big, d, x + 0, count(*) FROM t GROUP BY 1, 2, 3, 4
    VARCHAR|BIGINT|DATE|DOUBLE|BIGINT|
    5000 rows, ae6e2f2fb6d4fb259cb03895d41d07fc|
SELECT x / a + 0 AS y, count(*) FROM t GROUP BY y
    DOUBLE|BIGINT|
    1770 rows, bbd2042b41f5ef3120db6355296b7c07|
SELECT a + 1, count(*) AS n FROM t GROUP BY a + 1 HAVING n > 640 AND max(b) > 3
    INTEGER|BIGINT|
    -1|668|
    0|643|
    2|662|
    3|665|
    5|662|
SELECT sum(9223372036854775807 - id), avg(9223372036854775807 - id), sum(m::DECIMAL(38,2)) FROM t
    HUGEINT|DOUBLE|DECIMAL(38,2)|
    46116860184273866537500|9.223372037E+18|232866.83|
SELECT sum(99999999999999999999999999999999999999::DECIMAL(38,0) - id) FROM t
    error|
SELECT a, count(DISTINCT w), sum(DISTINCT b), avg(DISTINCT m), count(*), max(s), median(x) FROM t GROUP BY a
    INTEGER|BIGINT|HUGEINT|DOUBLE|BIGINT|VARCHAR|DOUBLE|
    -1|473|780|51.69661074|643|Жук|26.5|
    -2|503|780|47.07043902|668|Жук|22.625|
    0|466|780|47.28164076|620|Жук|22.0625|
    1|482|780|46.79884298|662|Жук|25|
    2|479|780|50.40811688|665|Жук|25.25|
    3|456|780|48.96147841|635|Жук|28|
    4|474|780|52.60223856|662|Жук|25.6875|
    NULL|344|780|49.53087167|445|Жук|24.5|
SELECT count(DISTINCT b), avg(m), count(DISTINCT b) FILTER (WHERE f) FROM t
    BIGINT|DOUBLE|BIGINT|
    40|49.53559455|40|
SELECT b, median(x), median(id), median(m), quantile_cont(big, 0.95), quantile_disc(id, 0.3), quantile_disc(d, 0.5) FROM t GROUP BY b
    SMALLINT|DOUBLE|DOUBLE|DECIMAL(9,2)|DOUBLE|INTEGER|DATE|
    40 rows, dc947df8f29ce6f5089cd25a7087966a|
SELECT a, stddev(x), var_pop(m), variance(b + 1000000), corr(id, x), covar_samp(b, m) FROM t GROUP BY a
    INTEGER|DOUBLE|DOUBLE|DOUBLE|DOUBLE|DOUBLE|
    -1|29.00330917|3456.746753|127.4654632|-0.01203317341|65.16198641|
    -2|28.86243888|3385.101892|133.7022596|-0.04212382063|44.13199031|
    0|29.15775134|3625.023769|132.3288238|-0.05000123757|-6.484671976|
    1|29.10013309|3217.128063|136.9810207|-0.044536425|22.23763465|
    2|28.56330308|3372.407864|141.9975088|0.0247665051|2.996041538|
    3|28.95886426|3358.065999|131.3966417|0.003860634469|-19.04202455|
    4|28.60044069|3276.271016|128.6005023|0.01609443656|-15.48991526|
    NULL|29.36257006|3359.157224|128.4470291|-0.03362277797|9.941755788|
SELECT id, any_value(w), first(s), first(f) FROM u GROUP BY id
    INTEGER|VARCHAR|VARCHAR|BOOLEAN|
    300 rows, 9c77e56779046b24b704343ea297316c|
SELECT count(*) FROM (SELECT DISTINCT * FROM (VALUES (INTERVAL 1 DAY), (INTERVAL 24 HOUR), (INTERVAL 2 DAY)))
    BIGINT|
    2|
SELECT a, f, grouping(a, f), count(*), sum(b) FROM t GROUP BY ROLLUP (a, f)
    INTEGER|BOOLEAN|BIGINT|BIGINT|HUGEINT|
    33 rows, 9fb19d00fc8e018c9c5264418358c0f1|
SELECT a, s, count(DISTINCT b), sum(a) FROM u GROUP BY CUBE (a, s)
    INTEGER|VARCHAR|BIGINT|HUGEINT|
    71 rows, 9c499dc2bc4d1286d5b04ee7c4d14882|
SELECT a, count(*) FROM e GROUP BY GROUPING SETS ((a), ())
    INTEGER|BIGINT|
    NULL|0|
SELECT a, b FROM t GROUP BY a
    error|
SELECT sum(sum(a)) FROM t
    error|
SELECT a FROM t WHERE count(*) > 1
    error|
-- Aggregates that depend on order
SELECT a, first(w), last(w), any_value(w), first(id ORDER BY m DESC NULLS FIRST, id), last(s ORDER BY x, id) FROM t GROUP BY a
    INTEGER|VARCHAR|VARCHAR|VARCHAR|INTEGER|VARCHAR|
    -1|é2a38a4a9316c49e5a833517c45d3|é74bba227|é2a38a4a9316c49e5a833517c45d3|17|NULL|
    -2|é884ce4bb65d328ecb03c5984|é158f3069a435b|é884ce4bb65d328ecb03c5984|152|Жук|
    0|é6d9c547cf146054a5a720606a769|éab541d874c7b|é6d9c547cf146054a5a720606a769|129|a|
    1|é83cdcec0|é540ae6b0f6ac6e155062f3dd4f0b2|é83cdcec0|1150|a|
    2|é299fb2142d7de959|ée00da03b685a0dd18fb|é299fb2142d7de959|161||
    3|éa3fb4fbf9a6f9cf09166aa9c2|éd10ec7c16cbe9de8fbb|éa3fb4fbf9a6f9cf09166aa9c2|23||
    4|é9b698eb3105bd|éc0f168ce8900fa56e57789e2a|é9b698eb3105bd|58|ab|
    NULL|é621bf66d|é1f50893f80|é621bf66d|327|a rather long string|
SELECT list(id), list(s ORDER BY w DESC, id), string_agg(s), string_agg(DISTINCT s, '; ' ORDER BY s DESC), list(DISTINCT a ORDER BY a) FROM v
    INTEGER[]|VARCHAR[]|VARCHAR|VARCHAR|INTEGER[]|
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]|[ab, ab, '', ab, Жук, NULL, a rather long strinG, a rather long string, a, NULL, Жук, NULL]|ab,a rather long string,,a rather long strinG,ab,Жук,a,ab,Жук|Жук; ab; a rather long string; a rather long strinG; a; |[-2, -1, 0, 1, 2, NULL]|
SELECT b, md5(string_agg(w, '' ORDER BY id DESC) FILTER (WHERE f)), len(array_agg([s, w])) FROM t GROUP BY b
    SMALLINT|VARCHAR|BIGINT|
    40 rows, 4b2a67cd1bf88532d2ceda54e2b95b0d|
SELECT list(id) FROM (SELECT id FROM t ORDER BY big DESC, id LIMIT 9)
    INTEGER[]|
    [3061, 49, 2146, 2924, 3799, 741, 1866, 3802, 142]|
SELECT list(a), string_agg(s), first(a), mode(a), min_by(a, b), bit_or(a), median(s), quantile_cont(a, [0.5]), approx_count_distinct(a) FROM e
    INTEGER[]|VARCHAR|INTEGER|INTEGER|INTEGER|INTEGER|VARCHAR|DOUBLE[]|BIGINT|
    NULL|NULL|NULL|NULL|NULL|NULL|NULL|NULL|0|
SELECT f, min_by(id, w || id), max_by(w, big * 5000 + id), arg_max({'k': s, 'l': [x]}, id), min_by(f, (x, id)) FROM t GROUP BY f
    BOOLEAN|INTEGER|VARCHAR|STRUCT(k VARCHAR, l DOUBLE[])|BOOLEAN|
    NULL|2655|ée816c635ca|{'k': NULL, 'l': [53.5]}|NULL|
    false|2277|é8a146f1a3da4700cbf|{'k': a rather long strinG, 'l': [41.75]}|false|
    true|1338|é4e8412ad485|{'k': a, 'l': [31.25]}|true|
SELECT mode(s), mode(a), mode() WITHIN GROUP (ORDER BY f), count(DISTINCT b), list(id ORDER BY id) FILTER (WHERE id < 3), count(DISTINCT s) FROM t
    VARCHAR|INTEGER|BOOLEAN|BIGINT|INTEGER[]|BIGINT|
    ab|-2|false|40|[0, 1, 2]|6|
SELECT a, bit_and(b | 5), bit_or(big), bit_xor(id), round(product(1 + x / 1000), 4), regr_slope(x, id) FROM u GROUP BY a
    INTEGER|SMALLINT|BIGINT|INTEGER|DOUBLE|DOUBLE|
    -1|5|-1|397|2.5202|0.04530198086|
    -2|5|-1|509|2.7369|-0.01753195995|
    0|5|-1|72|2.4082|-0.01499500374|
    1|5|-1|167|2.8212|0.03985322514|
    2|5|-1|500|2.9408|-0.0462692781|
    3|5|-1|73|2.3675|-0.04378107213|
    4|5|-1|2|2.6584|0.02821192852|
    NULL|5|-1|288|2.3012|0.0991610189|
SELECT median(w), quantile_disc(s, 0.3), median(m::DECIMAL(30,2)), quantile_cont(x, [0.1, 0.9]), quantile(id, [0, 1]), percentile_cont(0.2) WITHIN GROUP (ORDER BY id DESC), percentile_disc(0.25) WITHIN GROUP (ORDER BY b DESC) FROM u
    VARCHAR|VARCHAR|DECIMAL(30,2)|DOUBLE[]|INTEGER[]|DOUBLE|SMALLINT|
    é705f2172834666788|a rather long strinG|50.62|[-8.85, 64.86250000000001]|[0, 299]|239.2|29|
SELECT grouping_id(a, f), count(*) FROM v GROUP BY ROLLUP (a, f) HAVING grouping(f) = 1
    BIGINT|BIGINT|
    1|1|
    1|1|
    1|1|
    1|3|
    1|3|
    1|3|
    3|12|
-- Lists, structs and intervals as keys
SELECT [a, NULL] k, count(*), min({'s': s, 'b': b}), max([w]), max(to_days(b)) FROM u GROUP BY k ORDER BY k DESC
    INTEGER[]|BIGINT|STRUCT(s VARCHAR, b SMALLINT)|VARCHAR[]|INTERVAL|
    [NULL, NULL]|34|{'s': '', 'b': 9}|[NULL]|39 days|
    [4, NULL]|46|{'s': '', 'b': 11}|[NULL]|39 days|
    [3, NULL]|42|{'s': '', 'b': 2}|[NULL]|39 days|
    [2, NULL]|34|{'s': '', 'b': 18}|[NULL]|39 days|
    [1, NULL]|37|{'s': '', 'b': 10}|[NULL]|39 days|
    [0, NULL]|36|{'s': '', 'b': 15}|[NULL]|38 days|
    [-1, NULL]|36|{'s': '', 'b': 0}|[NULL]|37 days|
    [-2, NULL]|35|{'s': '', 'b': 5}|[éf7e9050c92a851]|39 days|
SELECT count(DISTINCT {'x': x, 'l': [s]}), count(DISTINCT MAP {b: f}) FROM t
    BIGINT|BIGINT|
    3093|120|
SELECT count(*) FROM u p JOIN v q ON [p.a] = [q.a] AND {'s': p.s} <= {'s': q.s}
    BIGINT|
    301|
SELECT l FROM (VALUES (['a', 'b']), ([]), (NULL), (['a']), ([NULL]), (['a', NULL]), ([''])) x(l) ORDER BY l
    VARCHAR[]|
    []|
    ['']|
    [a]|
    [a, b]|
    [a, NULL]|
    [NULL]|
    NULL|
SELECT id FROM t ORDER BY [s, w] DESC, {'id': id} LIMIT 3
    INTEGER|
    25|
    50|
    131|
SELECT avg(d), avg(d::TIMESTAMPTZ), avg(to_hours(b) + to_days(4)), avg(DISTINCT d), avg(d) FILTER (WHERE false) FROM v WHERE id < 4
    TIMESTAMP_NS|TIMESTAMP WITH TIME ZONE|INTERVAL|TIMESTAMP_NS|TIMESTAMP_NS|
    1969-06-03 00:00:00.0|1969-06-03T00:00Z|4 days 21:45:00|1969-06-03 00:00:00.0|NULL|
SELECT a, sum(b) AS b FROM u GROUP BY a HAVING b > 780 AND max(b) < 100
    INTEGER|HUGEINT|
    3|849|
    4|965|
    NULL|781|
SELECT sum(b) AS a FROM u GROUP BY u.a HAVING a = 1
    HUGEINT|
    676|
SELECT a + 1 AS a FROM u GROUP BY u.a + 1 HAVING a > 3
    INTEGER|
    4|
    5|
-- Constant keys, and lists of long runs
SELECT NULL::INT AS k, 'x' AS c, a, count(*), sum(b) FROM t GROUP BY ALL
    INTEGER|VARCHAR|INTEGER|BIGINT|HUGEINT|
    NULL|x|-1|643|12797|
    NULL|x|-2|668|12938|
    NULL|x|0|620|12778|
    NULL|x|1|662|13259|
    NULL|x|2|665|13420|
    NULL|x|3|635|12354|
    NULL|x|4|662|12541|
    NULL|x|NULL|445|9104|
SELECT 7 AS k, NULL::VARCHAR AS c, count(*) FROM t GROUP BY ALL
    INTEGER|VARCHAR|BIGINT|
    7|NULL|5000|
SELECT 7 AS k, count(*) FROM e GROUP BY ALL
    INTEGER|BIGINT|
    7|0|
SELECT f, md5(list(id ORDER BY id // 700 % 3, id)::VARCHAR), md5(list(w ORDER BY d, id)::VARCHAR) FROM t GROUP BY f
    BOOLEAN|VARCHAR|VARCHAR|
    NULL|4bb7b94228a3d214190e4743ea555c2c|a288e7c88fbbf73805c9d237cc8a066c|
    false|869724f53abb60e14e0556934cc0368a|c91d0783f30cf933cd348475881529d7|
    true|4d7cf4efa7335218852311229518494f|b54adc1bd408ae0d3b922707140e8950|
SELECT b % 7, avg(d)::VARCHAR, avg(d::TIMESTAMP)::VARCHAR, avg(d::TIMESTAMP_NS)::VARCHAR, avg((d + 40000)::TIMESTAMP + to_microseconds(b))::VARCHAR, avg((d - 40000)::TIMESTAMP + to_microseconds(b))::VARCHAR FROM v GROUP BY ALL
    SMALLINT|VARCHAR|VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    0|1969-06-03 16:00:00|1969-06-03 16:00:00|1969-06-03 16:00:00|2078-12-08 16:00:00.000016|1859-11-27 16:00:00.000017|
    1|1969-06-04 00:00:00|1969-06-04 00:00:00|1969-06-04 00:00:00|2078-12-09 00:00:00.000025|1859-11-28 00:00:00.000026|
    2|1969-06-07 00:00:00|1969-06-07 00:00:00|1969-06-07 00:00:00|2078-12-12 00:00:00.000023|1859-12-01 00:00:00.000023|
    3|1969-06-03 12:00:00|1969-06-03 12:00:00|1969-06-03 12:00:00|2078-12-08 12:00:00.000027|1859-11-27 12:00:00.000028|
    5|1969-06-05 00:00:00|1969-06-05 00:00:00|1969-06-05 00:00:00|2078-12-10 00:00:00.000005|1859-11-29 00:00:00.000005|
