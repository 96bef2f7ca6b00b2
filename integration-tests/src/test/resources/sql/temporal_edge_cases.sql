-- Results that overflow or reach an infinite value are errors
SELECT DATE '294247-01-10' + TIME '05:00:00'
    error|
SELECT DATE '294247-01-10' + TIME '04:00:54.775807'
    error|
SELECT (DATE '294247-01-10' + TIME '04:00:54.775806')::VARCHAR
    VARCHAR|
    294247-01-10 04:00:54.775806|
SELECT date_trunc('year', to_timestamp(-9223372036854))
    error|
SELECT date_trunc('month', make_timestamp(-9223372022400000000))
    error|
SELECT date_trunc('week', make_timestamp(9223372036854775806))::VARCHAR, date_trunc('millennium', make_timestamp(-9223372022400000000))::VARCHAR
    VARCHAR|VARCHAR|
    294247-01-04 00:00:00|290001-01-01 (BC) 00:00:00|
SELECT make_timestamp(9223372036854775807)
    error|
SELECT make_timestamp_ns(9223372036854775807)
    error|
SELECT make_timestamp(294247, 1, 10, 23, 0, 0)
    error|
SELECT make_date(5881580, 7, 11)
    error|
SELECT make_time(1, 2, 'nan'::DOUBLE)
    error|
SELECT DATE '5881580-07-10' + i::INT FROM range(2) t(i)
    error|
SELECT make_timestamp(9223372036854775806) + INTERVAL 1 MICROSECOND
    error|
SELECT make_timestamp(9223372036854775806) + to_microseconds(i) FROM range(2) t(i)
    error|
SELECT make_timestamp_ns(9223372036854774808) + INTERVAL 1 MICROSECOND
    error|
SELECT date_sub('hour', make_timestamp(-9223372022400000000), TIMESTAMP '2021-03-14')
    BIGINT|
    2562496584|
SELECT (TIMESTAMP '1969-12-31 23:59:58.5' + to_microseconds(9223372036854775807))::VARCHAR
    VARCHAR|
    294247-01-10 04:00:53.275807|
SELECT range(TIMESTAMP '2020-01-01', TIMESTAMP '2020-06-01', INTERVAL '1 month -30 days')
    error|

SELECT sum(CASE WHEN isfinite(d) THEN year(d) END) FROM (SELECT if(i = 7, 'infinity'::DATE, DATE '2020-01-01' + i::INT) AS d FROM range(1000) t(i))
    HUGEINT|
    2018883|

-- Years before 1 AD
SELECT yearweek(DATE '0001-03-01' - 2000), strftime(DATE '0001-03-01' - 2000, '%G')
    BIGINT|VARCHAR|
    -536|-5|
SELECT i, yearweek(d), century(d), millennium(d), decade(d), isoyear(d), strftime(d, '%Y %G %V %y') FROM (SELECT i, make_date(i, 1, 2) AS d FROM range(-2002, 1003) t(i))
    BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|VARCHAR|
    3005 rows, 492707c64479feac6d26deb11b1aa211|
SELECT i, date_trunc('decade', d)::VARCHAR, date_trunc('century', d)::VARCHAR, date_trunc('millennium', d)::VARCHAR, date_trunc('week', d)::VARCHAR, date_diff('decade', d, DATE '0005-01-01'), date_diff('century', d, DATE '2005-01-01') FROM (SELECT i, make_date(i, 6, 2) AS d FROM range(-1102, 103) t(i))
    BIGINT|VARCHAR|VARCHAR|VARCHAR|VARCHAR|BIGINT|BIGINT|
    1205 rows, e14226ca8486e0e8aa026f21b8e05105|

-- A time of day has no date fields
SELECT year(TIME '01:02:03')
    error|
SELECT date_part('dow', TIME '01:02:03')
    error|
SELECT hour(t), minute(t), second(t), microsecond(t), epoch(t), epoch_us(t), epoch_ms(t) FROM (SELECT TIME '01:02:03.456' AS t)
    BIGINT|BIGINT|BIGINT|BIGINT|DOUBLE|BIGINT|BIGINT|
    1|2|3|3456000|3723.456|3723456000|3723456|

SELECT hour(t), epoch(t), count(*) FROM (VALUES (TIME '24:00:00'), (TIME '00:00:00'), (TIME '23:00:00')) v(t) GROUP BY ALL
    BIGINT|DOUBLE|BIGINT|
    0|0|1|
    23|8.28E+4|1|
    24|8.64E+4|1|
SELECT hour(t), minute(t), microsecond(t), epoch(t), epoch_us(t), (t + INTERVAL 23 HOUR)::VARCHAR, (INTERVAL 1 HOUR + t)::VARCHAR, (t - INTERVAL 2 HOUR)::VARCHAR, (DATE '2020-01-01' + t)::VARCHAR FROM (SELECT '01:02:03.5+05:30'::TIMETZ AS t)
    BIGINT|BIGINT|BIGINT|DOUBLE|BIGINT|VARCHAR|VARCHAR|VARCHAR|VARCHAR|
    1|2|3500000|3723.5|3723500000|00:02:03.5+05:30|02:02:03.5+05:30|23:02:03.5+05:30|2019-12-31 19:32:03.5+00|
SELECT year('01:02:03+05:30'::TIMETZ)
    error|
SELECT median(t)::VARCHAR, min(t)::VARCHAR, max(t)::VARCHAR FROM (VALUES ('01:00:00+05'::TIMETZ), ('03:00:00-02'::TIMETZ)) v(t)
    VARCHAR|VARCHAR|VARCHAR|
    00:30:00+00|01:00:00+05|03:00:00-02|

-- Scaling intervals
SELECT (INTERVAL '9 months -27 days 12:34:56' * 0.3)::VARCHAR, (INTERVAL '9 months -27 days 12:34:56' / 2.5)::VARCHAR
    VARCHAR|VARCHAR|
    2 months 13 days 01:22:28.8|3 months 8 days -14:10:01.6|
SELECT m, d, f, ((to_months(m::INT) + to_days(d::INT) + INTERVAL 7 HOUR) * (f / 8))::VARCHAR, ((to_months(m::INT) + to_days(d::INT)) / (f / 2))::VARCHAR FROM range(-7, 8, 2) a(m), range(-31, 32, 9) b(d), range(-9, 10, 2) c(f)
    BIGINT|BIGINT|BIGINT|VARCHAR|VARCHAR|
    560 rows, 275ea937bf8c230c6e57f9c15f60222a|
SELECT INTERVAL 1 DAY / 0
    error|
SELECT INTERVAL 1 DAY * 1e300
    error|
SELECT to_seconds(0.0000005)::VARCHAR, to_seconds(0.0000015)::VARCHAR, to_milliseconds(0.0025)::VARCHAR
    VARCHAR|VARCHAR|VARCHAR|
    00:00:00|00:00:00.000002|00:00:00.000002|

-- The origin takes part in the result type of time_bucket
SELECT time_bucket(INTERVAL 7 HOUR, DATE '2020-02-29', TIMESTAMP '2020-01-01 01:00:00'), time_bucket(INTERVAL 7 DAY, DATE '2020-02-29', DATE '2020-01-01')
    TIMESTAMP|DATE|
    2020-02-28 23:00:00.0|2020-02-26|

-- strptime
SELECT typeof(t), t::VARCHAR FROM (SELECT strptime('01.123456789', '%S.%n') AS t)
    VARCHAR|VARCHAR|
    TIMESTAMP_NS|1900-01-01 00:00:01.123456789|
SELECT try_strptime('9999-12-31 .123456789', '%Y-%m-%d .%n') IS NULL, strptime('01', ['%S.%n', '%S'])::VARCHAR
    BOOLEAN|VARCHAR|
    true|1900-01-01 00:00:01|
SELECT try_strptime('0', '%j'), try_strptime('00 AM', '%I %p'), try_strptime('2020+1', '%Y%z'), try_strptime('13', '%I'), try_strptime('367', '%j')
    TIMESTAMP|TIMESTAMP|TIMESTAMP WITH TIME ZONE|TIMESTAMP|TIMESTAMP|
    NULL|NULL|NULL|NULL|NULL|
SELECT s, try_strptime(s, '%Y%z')::VARCHAR FROM (VALUES ('2020+01'), ('2020-0130'), ('2020+01:30'), ('2020-01:30:15'), ('2020+23'), ('2020+013'), ('2020+013015'), ('2020+01:'), ('2020')) t(s)
    VARCHAR|VARCHAR|
    2020+013015|NULL|
    2020+013|NULL|
    2020+01:30|2019-12-31 22:30:00+00|
    2020+01:|NULL|
    2020+01|2019-12-31 23:00:00+00|
    2020+23|2019-12-31 01:00:00+00|
    2020-0130|2020-01-01 01:30:00+00|
    2020-01:30:15|2020-01-01 01:30:15+00|
    2020|NULL|
SELECT try_strptime('03 05 100', '%m %d %j'), try_strptime('100 03', '%j %m'), try_strptime('100 Feb', '%j %b'), try_strptime('2020 foo', '%Y %Z')
    TIMESTAMP|TIMESTAMP|TIMESTAMP|TIMESTAMP WITH TIME ZONE|
    1900-03-05 00:00:00.0|1900-03-01 00:00:00.0|1900-04-10 00:00:00.0|NULL|
SELECT try_strptime('1 2', '%d  %m'), try_strptime('1' || chr(9) || '2', '%d %m'), try_strptime('12x', '%d x'), try_strptime(' 1', ' %d')
    TIMESTAMP|TIMESTAMP|TIMESTAMP|TIMESTAMP|
    1900-02-01 00:00:00.0|1900-02-01 00:00:00.0|NULL|NULL|
SELECT try_strptime('infinity', '%Y %Z')::VARCHAR, try_strptime('epoch', '%Y %Z')::VARCHAR, strptime(' -INFINITY ', '%Y')::VARCHAR, try_strptime('inf', '%Y')
    VARCHAR|VARCHAR|VARCHAR|TIMESTAMP|
    infinity|1970-01-01 00:00:00+00|-infinity|NULL|
SELECT strptime('2020', NULL), strptime('2020', [NULL, '%Y']), strftime(DATE '2020-01-01', NULL::VARCHAR)
    TIMESTAMP|TIMESTAMP|VARCHAR|
    NULL|2020-01-01 00:00:00.0|NULL|
SELECT s, isinf(t), isfinite(t) FROM (SELECT s, strptime(s, '%Y') AS t FROM (VALUES ('infinity'), ('-infinity'), ('2020'), (NULL)) v(s))
    VARCHAR|BOOLEAN|BOOLEAN|
    -infinity|true|false|
    2020|false|true|
    NULL|NULL|NULL|
    infinity|true|false|
SET TimeZone = 'Asia/Tokyo'
SELECT s, strptime(s, ['%Y-%m-%d', '%Y-%m-%d%z'])::VARCHAR, try_strptime(s, ['%Y-%m-%d%z', '%Y-%m-%d'])::VARCHAR FROM (VALUES ('2021-02-03'), ('2021-02-03+01'), ('infinity'), (NULL)) t(s)
    VARCHAR|VARCHAR|VARCHAR|
    2021-02-03+01|2021-02-03 08:00:00+09|2021-02-03 08:00:00+09|
    2021-02-03|2021-02-03 00:00:00+09|2021-02-03 00:00:00+09|
    NULL|NULL|NULL|
    infinity|infinity|infinity|
SELECT strptime('x', ['%Y-%m-%d', '%Y-%m-%d%z'])
    error|
SELECT try_strptime('x', ['%Y-%m-%d', '%Y-%m-%d%z'])
    TIMESTAMP WITH TIME ZONE|
    NULL|
SELECT s::TIMESTAMPTZ::TIMESTAMP::VARCHAR, s::DATE::TIMESTAMPTZ::VARCHAR, (s::TIMESTAMP AT TIME ZONE 'Europe/Paris')::VARCHAR, isfinite(s::DATE), isinf(s::TIMESTAMPTZ) FROM (VALUES ('infinity'), ('-infinity'), ('2020-01-01')) t(s)
    VARCHAR|VARCHAR|VARCHAR|BOOLEAN|BOOLEAN|
    -infinity|-infinity|-infinity|false|true|
    2020-01-01 00:00:00|2020-01-01 00:00:00+09|2020-01-01 08:00:00+09|true|false|
    infinity|infinity|infinity|false|true|

-- Arithmetic across changes of offset
CREATE VIEW instants AS SELECT b + to_minutes(i * 50) AS t FROM (VALUES (TIMESTAMPTZ '2021-03-13 03:00:00+00'), (TIMESTAMPTZ '2021-11-06 02:00:00+00'), (TIMESTAMPTZ '2021-10-07 03:00:00+00'), (TIMESTAMPTZ '2021-02-28 03:00:00+00')) v(b), range(70) r(i)
CREATE VIEW shifted AS SELECT epoch_us(t), epoch_us(t + INTERVAL 1 DAY) AS a, epoch_us(t - INTERVAL 1 DAY) AS b, epoch_us(t + INTERVAL 1 MONTH) AS c, epoch_us(t - INTERVAL '1 month 1 hour') AS d, epoch_us(t + INTERVAL '1 day 1 hour') AS e, epoch_us(t + to_minutes(minute(t))) AS f, epoch_us(t + INTERVAL '1 month -1 day') AS g FROM instants
CREATE VIEW differences AS SELECT epoch_us(t), epoch_us(u), (t - u)::VARCHAR, date_sub('hour', u, t), date_sub('minute', u::DATE, t) FROM instants, (SELECT t AS u FROM instants WHERE epoch(t) % 86400 BETWEEN 21000 AND 25500)
SET TimeZone = 'America/New_York'
FROM shifted
    BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|
    280 rows, 52a6eee11ce37ac7359bd795b64b8f95|
FROM differences
    BIGINT|BIGINT|VARCHAR|BIGINT|BIGINT|
    4480 rows, 5c6ee8c2c52fbbc7855c210c342e792d|
SELECT date_diff('hour', TIMESTAMP '2021-01-10 02:00:00', TIMESTAMPTZ '2021-03-14 07:30:00+00')
    BIGINT|
    1512|
SET TimeZone = 'UTC'
FROM shifted
    BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|
    280 rows, 1cf6d6e67fefe305960d73aaee85ff81|
FROM differences
    BIGINT|BIGINT|VARCHAR|BIGINT|BIGINT|
    4480 rows, 92e278a8813ffbfbacb919c7529e10b0|
