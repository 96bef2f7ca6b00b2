-- Distributed tracing: spans with UUIDs as text, a map of attributes and a list of events. parquet-java writes the files in Spark's layout, partitioned by day.
-- spark: traces/services
COPY (SELECT 'svc-' || left(md5(i::VARCHAR), 7) AS service, 'team-' || i % 24 AS team, (1 + i % 3)::INT AS tier
      FROM generate_series(0, 399) t(i)) TO '${data}/traces/services' (FORMAT parquet, PER_THREAD_OUTPUT);
-- spark: traces/spans
COPY (WITH draws AS (SELECT i, i // 8 AS trace, floor(400 * pow(hash(i || 's') % 10000 / 1e4, 3))::INT AS s, hash(i || 'e') % 40 = 0 AS failed FROM range(4000000) t(i))
      SELECT md5('trace' || trace)::UUID::VARCHAR AS trace_id, left(md5('span' || i), 16) AS span_id,
        CASE WHEN i % 8 > 0 THEN left(md5('span' || trace * 8 + (i % 8 - 1) // 2), 16) END AS parent_id,
        'svc-' || left(md5(s::VARCHAR), 7) AS service,
        ['GET /', 'POST /', 'query ', 'publish '][1 + s % 4] || ['cart', 'users', 'stock', 'prices', 'login', 'search'][1 + (hash(i || 'o') % 6)::INT] AS operation,
        TIMESTAMP '2026-05-04' + to_days((trace % 14)::INT) + to_microseconds(trace // 14 * 2400000 % 86000000000 + i % 8 * 1700) AS started_at,
        floor(200 * pow(5000, hash(i || 'd') % 10000 / 1e4))::BIGINT AS duration_us,
        {'code': CASE WHEN failed THEN 'ERROR' ELSE 'OK' END,
         'message': CASE WHEN failed THEN ['timeout after ', 'connection reset by 10.0.0.', 'quota exceeded for tenant '][1 + i % 3] || hash(i || 'm') % 250 END} AS status,
        {'region': ['eu-west', 'us-east', 'us-west', 'ap-south'][1 + (hash(trace) % 4)::INT], 'pod': 'pod-' || left(md5((s * 20 + hash(i) % 20)::VARCHAR), 10)} AS resource,
        MAP {'tenant': 'tenant-' || floor(5000 * pow(hash(trace || 't') % 10000 / 1e4, 4))::INT, 'version': '2.' || s % 9 || '.' || hash(i || 'v') % 3} AS attributes,
        list_transform(range(CASE WHEN failed THEN 3 ELSE (hash(i || 'n') % 8 // 6)::INT END),
          lambda k: {'name': ['retry', 'cache miss', 'gc pause'][1 + (hash(i + k) % 3)::INT], 'offset_us': (hash(i * 3 + k) % 9000)::INT}) AS events,
        DATE '2026-05-04' + (trace % 14)::INT AS day
      FROM draws) TO '${data}/traces/spans' (FORMAT parquet, PARTITION_BY (day));
-- view: services
CREATE VIEW services AS SELECT * FROM '${data}/traces/services/*.parquet';
-- view: spans
CREATE VIEW spans AS SELECT * FROM read_parquet('${data}/traces/spans/*/*.parquet', hive_partitioning = true);

-- rows: latency by operation
SELECT service, operation, count(*), quantile_cont(duration_us, 0.99) FROM spans WHERE day >= DATE '2026-05-11' GROUP BY ALL;
-- rows: hourly errors
SELECT date_trunc('hour', started_at), resource.region, count(*) FILTER (WHERE status.code = 'ERROR') / count(*) FROM spans GROUP BY ALL;
-- rows: one trace
SELECT span_id, parent_id, service, started_at, duration_us, attributes['tenant'] FROM spans WHERE trace_id = md5('trace1234')::UUID::VARCHAR;
-- ordered: service graph
SELECT parent.service, child.service, count(*) AS n, avg(child.duration_us) FROM spans child JOIN spans parent ON child.parent_id = parent.span_id AND child.trace_id = parent.trace_id
WHERE child.day BETWEEN DATE '2026-05-04' AND DATE '2026-05-07' AND parent.day BETWEEN DATE '2026-05-04' AND DATE '2026-05-07' GROUP BY ALL ORDER BY n DESC, 1, 2 LIMIT 30;
-- ordered: costliest tenants
SELECT attributes['tenant'] AS tenant, sum(duration_us) AS total FROM spans JOIN services USING (service) WHERE tier = 1 GROUP BY ALL ORDER BY total DESC, tenant LIMIT 20;
-- rows: error templates
SELECT team, regexp_replace(status.message, '[0-9]+', 'N', 'g'), count(*), count(DISTINCT resource.pod) FROM spans JOIN services USING (service) WHERE status.code = 'ERROR' GROUP BY ALL;
-- ordered: longest traces
SELECT trace_id, sum(duration_us) AS total, count(*), bool_or(status.code = 'ERROR') FROM spans GROUP BY ALL ORDER BY total DESC, trace_id LIMIT 10;
-- rows: events by day
SELECT day, event.name, count(*), max(event.offset_us) FROM spans, unnest(events) t(event) GROUP BY ALL;
-- rows: roots of failed traces
SELECT operation, count(*), avg(duration_us) FROM spans WHERE parent_id IS NULL AND trace_id IN (SELECT trace_id FROM spans WHERE status.message LIKE 'timeout%') GROUP BY ALL;
-- rows: slower than the week before
WITH daily AS (SELECT service, day, avg(duration_us) AS mean FROM spans GROUP BY ALL)
SELECT a.day, count(*) FROM daily a JOIN daily b ON a.service = b.service AND a.day = b.day + 7 WHERE a.mean > 1.2 * b.mean GROUP BY ALL;
