-- file: trips/trips.parquet
COPY (SELECT i AS id, TIMESTAMP '2025-01-01' + to_seconds(i * 6 + (hash(i) % 600)::BIGINT) AS started,
             TIMESTAMP '2025-01-01' + to_seconds(i * 6 + 700 + (hash(i || 'e') % 3000)::BIGINT) AS ended,
             md5((hash(i || 'r') % 400000)::VARCHAR) AS rider, floor(pow(260, (hash(i || 'z') % 1000) / 1000))::INT AS zone,
             CASE WHEN hash(i || 'k') % 9 > 0 THEN ['card', 'cash', 'voucher', ' Card '][1 + (hash(i || 'p') % 4)::INT] END AS payment,
             ((hash(i || 'f') % 9000 + 250) * 0.01)::DECIMAL(9,2) AS fare,
             CASE WHEN hash(i || 't') % 3 = 0 THEN ((hash(i || 'u') % 100000) / 1000)::FLOAT END AS tip,
             (hash(i || 'd') % 30000000) / 1000000 AS km, 'stop-' || hash(i || 's') % 90000 || '/gate ' || i % 7 AS stop
      FROM range(5000000) t(i)) TO '${data}/trips/trips.parquet' (COMPRESSION zstd, PARQUET_VERSION v2, ROW_GROUP_SIZE 5000000);
-- file: trips/small.parquet
COPY (FROM '${data}/trips/trips.parquet') TO '${data}/trips/small.parquet' (COMPRESSION zstd, ROW_GROUP_SIZE 10000);
-- view: trips
CREATE VIEW trips AS FROM '${data}/trips/trips.parquet';
-- view: small
CREATE VIEW small AS FROM '${data}/trips/small.parquet';

-- rows: one row group
SELECT payment, count(*), sum(fare), avg(tip), max(km) FROM trips GROUP BY payment;
-- rows: small row groups
SELECT payment, count(*), sum(fare), avg(tip), max(km) FROM small GROUP BY payment;
-- rows: delta encoding
SELECT hour(started) h, avg(date_diff('second', started, ended)) FROM trips GROUP BY h;
-- rows: durations
SELECT date_trunc('month', started) m, count(*) FROM small WHERE ended - started > INTERVAL 30 MINUTE GROUP BY m;
-- rows: cleaning text
SELECT split_part(stop, '/', 2) g, lower(trim(payment)) p, sum(length(replace(stop, 'stop-', ''))) FROM small GROUP BY ALL;
-- rows: casts
SELECT sum(length(id::VARCHAR)), sum(right(stop, 1)::INT), max(started::DATE::VARCHAR) FROM small;
-- rows: bands
SELECT CASE WHEN km < 2 THEN 'short' WHEN km < 10 AND fare < 40 THEN 'medium' ELSE 'long' END b,
       sum(round(fare * 1.2, 1)), avg(coalesce(tip, 0) / fare) FROM small GROUP BY b;
-- rows: long list
SELECT count(*) FROM small WHERE substring(rider, 1, 2) IN ('00', '11', '22', '33', '44', '55', '66', '77', '88', '99', 'aa', 'bb');
-- rows: two distinct counts
SELECT zone % 10 z, count(DISTINCT rider), count(DISTINCT stop) FROM small GROUP BY z;
-- rows: regular riders
SELECT count(*), sum(fare) FROM trips WHERE rider IN (SELECT rider FROM small WHERE zone = 200);
-- rows: running and recent sums
SELECT sum(a), sum(b) FROM (
  SELECT sum(fare) OVER w a, count(*) OVER (w RANGE BETWEEN INTERVAL 1 HOUR PRECEDING AND CURRENT ROW) b
  FROM small WINDOW w AS (PARTITION BY zone ORDER BY started));
-- rows: rollup
SELECT zone, payment, sum(fare) FROM small GROUP BY ROLLUP (zone, payment);
-- ordered: many rows out
SELECT id, fare, stop FROM small WHERE km < 1 ORDER BY fare, id;
