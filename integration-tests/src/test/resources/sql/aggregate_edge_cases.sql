-- Quantiles
SELECT median(v)::VARCHAR FROM (VALUES (INTERVAL 2 DAY), (INTERVAL 4 DAY)) t(v)
    VARCHAR|
    3 days|
SELECT g, median(v)::VARCHAR FROM (SELECT i % 7 AS g, to_months((i % 5)::INT) - to_hours(i * 13) AS v FROM range(60) t(i)) GROUP BY g
    BIGINT|VARCHAR|
    0|2 months -546:00:00|
    1|1 month -13:00:00|
    2|3 months -754:00:00|
    3|2 months -221:00:00|
    4|51 days 23:30:00|
    5|44 days 00:30:00|
    6|36 days 01:30:00|
SELECT i, (median(to_days((i * i)::INT)) OVER (ORDER BY i ROWS 1 PRECEDING))::VARCHAR FROM range(4) t(i)
    BIGINT|VARCHAR|
    0|00:00:00|
    1|12:00:00|
    2|2 days 12:00:00|
    3|6 days 12:00:00|
SELECT median(d), median(-d), median(t)::VARCHAR, median(m)::VARCHAR FROM (VALUES (1.01, TIME '01:00:00', TIMESTAMP '2020-01-01'), (1.04, TIME '01:00:00.000001', TIMESTAMP '2020-01-01 00:00:00.000001')) v(d, t, m)
    DECIMAL(3,2)|DECIMAL(3,2)|VARCHAR|VARCHAR|
    1.02|-1.02|01:00:00.000001|2020-01-01 00:00:00.000001|
SELECT median(v) FROM (VALUES (123456789012345679::DECIMAL(18, 0)), (123456789012345681::DECIMAL(18, 0))) t(v)
    DECIMAL(18,0)|
    123456789012345680|
SELECT quantile_disc(v, 0.55), quantile_disc(v, [0.07, 0.29, 0.57, 0, 1]), quantile_disc(v, -0.55), quantile_cont(v, -0.25) FROM range(100) t(v)
    BIGINT|BIGINT[]|BIGINT|DOUBLE|
    54|[6, 28, 56, 0, 99]|45|74.25|
SELECT median(m)::VARCHAR, quantile_cont(m, 0.3)::VARCHAR, median(NULL), bit_xor(NULL) FROM (VALUES (TIMESTAMP '1960-01-01 00:00:00.000001'), (TIMESTAMP '1950-01-04')) t(m)
    VARCHAR|VARCHAR|DOUBLE|BIGINT|
    1955-01-02 12:00:00.000001|1953-01-02 16:48:00|NULL|NULL|
SELECT approx_quantile(v, 0.75) FROM (VALUES (1::DOUBLE), ('inf'::DOUBLE), ('nan'::DOUBLE)) t(v)
    DOUBLE|
    1|

SELECT quantile_cont(x, 0.25 ORDER BY x DESC), quantile_disc(x, 0 ORDER BY x DESC), percentile_cont([0, 0.375]) WITHIN GROUP (ORDER BY x DESC) FROM range(5) t(x)
    DOUBLE|BIGINT|DOUBLE[]|
    3|4|[4.0, 2.5]|

-- ORDER BY decides rounding and ties
SELECT sum(v ORDER BY abs(v))::BIGINT, sum(v ORDER BY abs(v) DESC)::BIGINT FROM (VALUES (9007199254740992::DOUBLE), (1), (1)) t(v)
    BIGINT|BIGINT|
    9007199254740994|9007199254740992|
SELECT g, sum(v ORDER BY v)::BIGINT, (avg(v ORDER BY v) * 1024)::BIGINT, sum(v ORDER BY v) FILTER (g = 1)::BIGINT, sum(DISTINCT v ORDER BY v)::BIGINT FROM (SELECT i % 2 AS g, CASE WHEN i < 2 THEN 9007199254740992 WHEN i < 2048 THEN 1 END::DOUBLE AS v FROM range(2100) t(i)) GROUP BY g
    BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|
    0|9007199254742016|9007199254742016|NULL|9007199254740992|
    1|9007199254742016|9007199254742016|9007199254742016|9007199254740992|
SELECT product(v ORDER BY v), product(v ORDER BY v DESC) FROM (VALUES (1e308), (1e308), (1e-308), (1e-308)) t(v)
    DOUBLE|DOUBLE|
    0|Infinity|
SELECT arg_min(a, b ORDER BY a DESC), arg_max(a, b ORDER BY a DESC), arg_min(a::VARCHAR, b ORDER BY a), round(covar_pop(a, a ORDER BY a), 6) FROM (VALUES (2, 2), (1, 2), (3, 2), (4, NULL), (NULL, 2)) t(a, b)
    INTEGER|INTEGER|VARCHAR|DOUBLE|
    3|3|1|1.25|
SELECT sum(i::DOUBLE ORDER BY i), var_pop(i ORDER BY i) FROM range(0) t(i)
    DOUBLE|DOUBLE|
    NULL|NULL|
SELECT i % 2 AS g, sum(i::DOUBLE ORDER BY i) FROM range(5) t(i) GROUP BY ROLLUP (g)
    BIGINT|DOUBLE|
    0|6|
    1|4|
    NULL|1E+1|
SELECT mode(x ORDER BY x DESC), mode(x ORDER BY x) FROM (VALUES (1), (2)) t(x)
    INTEGER|INTEGER|
    2|1|

-- Of equally frequent values, a window's mode is the first in the frame
SELECT i, mode(v) OVER (ORDER BY i ROWS 1 PRECEDING) FROM (VALUES (1, 'p'), (2, 'q'), (3, 'p')) t(i, v)
    INTEGER|VARCHAR|
    1|p|
    2|p|
    3|q|
SELECT i, mode(v ORDER BY i DESC) OVER (ORDER BY i ROWS 3 PRECEDING) FROM (VALUES (1, 'p'), (2, 'q'), (3, 'p'), (4, 'q'), (5, 'p'), (6, 'r')) t(i, v)
    INTEGER|VARCHAR|
    1|p|
    2|q|
    3|p|
    4|q|
    5|p|
    6|p|
