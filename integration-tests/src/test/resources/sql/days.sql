-- What depends only on a timestamp's date is computed once for each day
CREATE VIEW rising AS SELECT i, TIMESTAMP '1969-11-30 23:59:59.999999' + to_hours(i * 3) + to_microseconds(i % 3) AS m FROM range(14000) r(i)
SELECT i, year(m), month(m), day(m), isodow(m), week(m), m::DATE, date_trunc('quarter', m), date_trunc('week', m), strftime(m, '%A %-d %B %Y, week %V'), monthname(m), last_day(m::DATE), date_diff('month', TIMESTAMP '2000-02-29 12:00:00', m), coalesce(year(m), -1), strftime(m, '%x %-H'), date_trunc('hour', m), day(m) + hour(m) FROM rising
    BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|DATE|TIMESTAMP|TIMESTAMP|VARCHAR|VARCHAR|DATE|BIGINT|BIGINT|VARCHAR|TIMESTAMP|BIGINT|
    14000 rows, 5eea4d1be0229ed92a161994724de455|
CREATE VIEW falling AS SELECT i, TIMESTAMP '2024-03-05' - to_minutes(i * 720) - to_microseconds(i % 2) AS m FROM range(14000) r(i)
SELECT i, year(m), month(m), day(m), isodow(m), week(m), m::DATE, date_trunc('quarter', m), date_trunc('week', m), strftime(m, '%A %-d %B %Y, week %V'), monthname(m), last_day(m::DATE), date_diff('month', TIMESTAMP '2000-02-29 12:00:00', m), coalesce(year(m), -1), strftime(m, '%x %-H'), date_trunc('hour', m), day(m) + hour(m) FROM falling
    BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|DATE|TIMESTAMP|TIMESTAMP|VARCHAR|VARCHAR|DATE|BIGINT|BIGINT|VARCHAR|TIMESTAMP|BIGINT|
    14000 rows, b60a6f454412f21ae4ec8deacfafd5ab|
CREATE VIEW gappy AS SELECT i, CASE WHEN i > 4500 AND (i < 9000 OR i % 3 > 0) THEN TIMESTAMP '2020-01-01' + to_seconds(i * 7919 % 10007 * 9001) END AS m FROM range(14000) r(i)
SELECT i, year(m), month(m), day(m), isodow(m), week(m), m::DATE, date_trunc('quarter', m), date_trunc('week', m), strftime(m, '%A %-d %B %Y, week %V'), monthname(m), last_day(m::DATE), date_diff('month', TIMESTAMP '2000-02-29 12:00:00', m), coalesce(year(m), -1), strftime(m, '%x %-H'), date_trunc('hour', m), day(m) + hour(m) FROM gappy
    BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|DATE|TIMESTAMP|TIMESTAMP|VARCHAR|VARCHAR|DATE|BIGINT|BIGINT|VARCHAR|TIMESTAMP|BIGINT|
    14000 rows, 4cceb12c233be633bdee610b10de1781|
CREATE VIEW stray AS SELECT i, CASE WHEN i = 6000 THEN TIMESTAMP '9999-12-31 23:59:59' ELSE TIMESTAMP '2020-01-01' + to_minutes(i * 7) END AS m FROM range(14000) r(i)
SELECT i, year(m), month(m), day(m), isodow(m), week(m), m::DATE, date_trunc('quarter', m), date_trunc('week', m), strftime(m, '%A %-d %B %Y, week %V'), monthname(m), last_day(m::DATE), date_diff('month', TIMESTAMP '2000-02-29 12:00:00', m), coalesce(year(m), -1), strftime(m, '%x %-H'), date_trunc('hour', m), day(m) + hour(m) FROM stray
    BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|DATE|TIMESTAMP|TIMESTAMP|VARCHAR|VARCHAR|DATE|BIGINT|BIGINT|VARCHAR|TIMESTAMP|BIGINT|
    14000 rows, 2be6b194cc649f1e4311d82a4e9ba7e4|
CREATE VIEW fine AS SELECT i, make_timestamp_ns(1700006400000000000 + i // 3 * 21600000000000 - i % 3 * 400) AS m FROM range(14000) r(i)
SELECT i, year(m), month(m), day(m), isodow(m), week(m), m::DATE, date_trunc('quarter', m), date_trunc('week', m), strftime(m, '%A %-d %B %Y, week %V'), monthname(m), last_day(m::DATE), date_diff('month', TIMESTAMP '2000-02-29 12:00:00', m), coalesce(year(m), -1), strftime(m, '%x %-H'), date_trunc('hour', m), day(m) + hour(m) FROM fine
    BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|DATE|TIMESTAMP|TIMESTAMP|VARCHAR|VARCHAR|DATE|BIGINT|BIGINT|VARCHAR|TIMESTAMP|BIGINT|
    14000 rows, e63e21039a9c3d3f2e3c1c31e7f1163a|
CREATE VIEW zoned AS SELECT i, TIMESTAMPTZ '2026-03-01 00:00:00+00' + to_minutes(i * 37) AS m FROM range(14000) r(i)
SELECT i, year(m), month(m), day(m), isodow(m), week(m), m::DATE, date_trunc('quarter', m), date_trunc('week', m), strftime(m, '%A %-d %B %Y, week %V'), monthname(m), last_day(m::DATE), date_diff('month', TIMESTAMP '2000-02-29 12:00:00', m), coalesce(year(m), -1), strftime(m, '%x %-H'), date_trunc('hour', m), day(m) + hour(m) FROM zoned
    BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|DATE|TIMESTAMP WITH TIME ZONE|TIMESTAMP WITH TIME ZONE|VARCHAR|VARCHAR|DATE|BIGINT|BIGINT|VARCHAR|TIMESTAMP WITH TIME ZONE|BIGINT|
    14000 rows, e072940606cf57709960443e3ff66350|
SELECT year(m), month(m), count(*), sum(i) FROM gappy GROUP BY ALL
    BIGINT|BIGINT|BIGINT|HUGEINT|
    36 rows, 1861a96b0cc022e8092ba4cf5be762db|
SELECT count(*), sum(i) FROM rising WHERE dayofweek(m) IN (0, 6) AND month(m) <> 2
    BIGINT|HUGEINT|
    3680|26026744|
SELECT i, CASE WHEN i % 4096 < 300 THEN strftime(m, '%A, the %-d of %B') WHEN i % 4096 > 3000 THEN strftime(m, '%A, the %-d of %B') END, year(m) + i FROM rising
    BIGINT|VARCHAR|BIGINT|
    14000 rows, c6f16486f5edd22ff7407bd6e348ffb2|
SELECT i, CAST(strftime(m, '%Y%m%d') AS INTEGER), (year(m) - 1896)::TINYINT FROM gappy
    BIGINT|INTEGER|TINYINT|
    14000 rows, c1d34002f2efcba7394e3174a107e0fc|
SELECT i, date_trunc('month', m::DATE + (i % 5)::INTEGER), strftime(m::DATE, '%d.%m.') FROM falling
    BIGINT|TIMESTAMP|VARCHAR|
    14000 rows, 655dede42152e4b6d1421fafc14fee02|
SET TimeZone = 'Australia/Lord_Howe'
SELECT i, year(m), month(m), day(m), isodow(m), week(m), m::DATE, date_trunc('quarter', m), date_trunc('week', m), strftime(m, '%A %-d %B %Y, week %V'), monthname(m), last_day(m::DATE), date_diff('month', TIMESTAMP '2000-02-29 12:00:00', m), coalesce(year(m), -1), strftime(m, '%x %-H'), day(m) + hour(m), strftime(m, '%x %z') FROM zoned
    BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|DATE|TIMESTAMP WITH TIME ZONE|TIMESTAMP WITH TIME ZONE|VARCHAR|VARCHAR|DATE|BIGINT|BIGINT|VARCHAR|BIGINT|VARCHAR|
    14000 rows, 8277518a81338fb5113972d97a016fb7|
-- The seconds of an interval
SELECT i, epoch(m - TIMESTAMP '2020-06-01 01:02:03.456789'), epoch(to_months(i::INTEGER - 7000) + to_microseconds(i * 100003)) FROM rising
    BIGINT|DOUBLE|DOUBLE|
    14000 rows, 6f614785ec277a3be083cdcf1c3cc183|
-- Nanoseconds are rounded by casts and the calendar, cut off by the clock, and kept by arithmetic
SET TimeZone = 'UTC'
CREATE VIEW nanos AS SELECT make_timestamp_ns(b - i * 100) m FROM range(-7, 8) r(i), (VALUES (1700006400000000000), (-86400000000000), (0)) v(b)
SELECT m::VARCHAR, m::TIMESTAMP, m::TIMESTAMPTZ, m::DATE, m::TIME::VARCHAR, day(m), date_trunc('second', m), last_day(m), last_day(m::TIMESTAMP), m - TIMESTAMP '2023-11-01' FROM nanos
    VARCHAR|TIMESTAMP|TIMESTAMP WITH TIME ZONE|DATE|VARCHAR|BIGINT|TIMESTAMP|DATE|DATE|INTERVAL|
    45 rows, e36676ba19c820267585bfe21bda0f65|
SELECT m::VARCHAR, hour(m), second(m), microsecond(m), epoch(m), epoch_us(m), epoch_ns(m), strftime(m, '%x'), strftime(m, '%x %X %f %n') FROM nanos
    VARCHAR|BIGINT|BIGINT|BIGINT|DOUBLE|BIGINT|BIGINT|VARCHAR|VARCHAR|
    45 rows, 872b39e3f0c73cf89f2acb588c985ce9|
SELECT (m + INTERVAL 1 HOUR)::VARCHAR, (m - INTERVAL 1 MONTH)::VARCHAR, (INTERVAL 60000 DAY + m)::VARCHAR, typeof(m + INTERVAL 1 DAY), count(*) OVER (ORDER BY m RANGE INTERVAL 1 MICROSECOND PRECEDING) FROM nanos
    VARCHAR|VARCHAR|VARCHAR|VARCHAR|BIGINT|
    45 rows, 03f0988f40c927ce6abe2f0abaa1b3f9|
SELECT m + INTERVAL 300 YEAR FROM nanos
    error|
-- Means of intervals
SELECT n, avg(to_months((x * x % 5 - n)::INTEGER) + to_days((x % 4 - n % 3)::INTEGER) + to_microseconds(x * 77777 - n * 300000)) FROM range(13) r(x), range(5) s(n) GROUP BY n
    BIGINT|INTERVAL|
    0|1 month 28 days 25:50:46.620508|
    1|27 days 25:50:46.320508|
    2|-2 days -22:09:13.979491|
    3|-1 month -1 day 01:50:45.720508|
    4|-2 months -2 days 01:50:45.420508|
SELECT avg(to_days(3 * (x % 7 = 0)::INTEGER)), avg(to_months((x < 1)::INTEGER)), avg(to_hours(nullif(x % 2, 0))), avg(to_days(x::INTEGER)) FILTER (x < 0) FROM range(100003) r(x)
    INTERVAL|INTERVAL|INTERVAL|INTERVAL|
    10:17:10.793076|00:00:25.919222|01:00:00|NULL|
