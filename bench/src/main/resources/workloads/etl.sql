-- file: etl/customers.parquet
COPY (SELECT i AS customer_id, 'Customer ' || i AS name,
             {'country': ['US', 'DE', 'JP', 'BR', 'IN', 'FR'][1 + (hash(i) % 6)::INT], 'city': 'City ' || hash(i, 1) % 900} AS address,
             DATE '2020-01-01' + (hash(i, 2) % 2000)::INT AS joined_on
      FROM range(200000) t(i)) TO '${data}/etl/customers.parquet';

-- file: etl/events.json
COPY (WITH deliveries AS (
        SELECT i, CASE WHEN i % 10 = 9 THEN i - 7 ELSE i END AS e FROM range(2000000) t(i)),
      events AS (
        SELECT i, e, (hash(e) % (SELECT count(*) * 1.1 FROM range(200000))::UBIGINT)::BIGINT AS u FROM deliveries)
      SELECT 'ev-' || md5(e::VARCHAR)[1:16] AS event_id, i AS delivery,
             strftime(TIMESTAMP '2026-03-01' + to_seconds((hash(e, 1) % 2592000)::BIGINT), '%Y-%m-%dT%H:%M:%SZ') AS occurred_at,
             ['view', 'view', 'view', 'search', 'cart', 'purchase'][1 + (hash(e, 2) % 6)::INT] AS kind,
             {'id': u::VARCHAR,
              'email': CASE WHEN u % 50 > 0 THEN 'First.Last' || u || ['', '+news', '+shop'][1 + (hash(e, 3) % 3)::INT] || '@Example' || u % 20 || '.com ' END} AS account,
             {'os': ['ios', 'android', 'linux', 'windows'][1 + (hash(e, 4) % 4)::INT], 'app': {'version': '4.' || e % 12, 'beta': e % 31 = 0}} AS device,
             list_transform(generate_series(1, (hash(e, 5) % 4)::INT), lambda n: 'tag' || hash(e, n) % 40) AS tags,
             (hash(e, 6) % 90000)::BIGINT AS duration_ms
      FROM events) TO '${data}/etl/events.json' (FORMAT json);

-- file: etl/orders.parquet
COPY (WITH changes AS (
        SELECT i, CASE WHEN i % 4 = 3 THEN i - 2 ELSE i END AS o FROM range(2000000) t(i))
      SELECT o AS order_id, i AS change_number, (hash(o) % (SELECT count(*) FROM range(200000))::UBIGINT)::BIGINT AS customer_id,
             ['placed', 'shipped', 'delivered', 'delivered', 'cancelled'][1 + (hash(i, 1) % 5)::INT] AS status,
             strftime(TIMESTAMP '2026-03-01' + to_seconds((hash(o, 2) % 2592000)::BIGINT), '%Y-%m-%d %H:%M:%S') AS placed_at,
             {'method': ['card', 'invoice', 'wallet'][1 + (hash(o, 3) % 3)::INT], 'discount': (hash(o, 4) % 4 * 0.05)::DECIMAL(3, 2)} AS payment,
             list_transform(generate_series(0, (hash(o, 5) % 4)::INT),
                 lambda n: {'sku': 'SKU-' || hash(o, n) % 20000, 'quantity': (1 + hash(i, n) % 5)::INT,
                            'price': (hash(o, n, 1) % 20000 * 0.01)::DECIMAL(9, 2)}) AS items
      FROM changes) TO '${data}/etl/orders.parquet';

-- view: customers
CREATE VIEW customers AS SELECT * FROM '${data}/etl/customers.parquet';
-- view: orders
CREATE VIEW orders AS SELECT * FROM '${data}/etl/orders.parquet';
-- view: events
CREATE VIEW events (
  event_id STRING, delivery BIGINT, occurred_at STRING, kind STRING, account STRUCT<id: STRING, email: STRING>,
  device STRUCT<os: STRING, app: STRUCT<version: STRING, beta: BOOLEAN>>, tags ARRAY<STRING>, duration_ms BIGINT)
USING json OPTIONS (path '${data}/etl/events.json');
-- view: time zone
SET spark.sql.session.timeZone = America/New_York
-- view: timestamp encoding
SET spark.sql.parquet.outputTimestampType = TIMESTAMP_MICROS

-- rows: stage events
INSERT OVERWRITE DIRECTORY '${spark.sql.warehouse.dir}/events' USING parquet
SELECT event_id, CAST(account.id AS BIGINT) AS customer_id, normalize_email(account.email) AS email, kind,
       CAST(occurred_at AS TIMESTAMP) AS occurred_at, hour(CAST(occurred_at AS TIMESTAMP)) AS local_hour,
       device.os, device.app.version, tags, duration_ms
FROM (SELECT *, row_number() OVER (PARTITION BY event_id ORDER BY delivery DESC) AS position FROM events)
WHERE position = 1 AND NOT device.app.beta;
SELECT kind, count(*), sum(hash(*)) FROM parquet.`${spark.sql.warehouse.dir}/events` GROUP BY kind

-- rows: stage order lines
INSERT OVERWRITE DIRECTORY '${spark.sql.warehouse.dir}/order_lines' USING parquet
SELECT order_id, o.customer_id, address.country, to_date(to_timestamp(placed_at, 'yyyy-MM-dd HH:mm:ss')) AS placed_on,
       payment.method, item.sku, item.quantity,
       CAST(item.quantity * item.price * (1 - payment.discount) AS DECIMAL(12, 2)) AS amount
FROM (SELECT *, row_number() OVER (PARTITION BY order_id ORDER BY change_number DESC) AS position FROM orders) o
JOIN customers c ON o.customer_id = c.customer_id
LATERAL VIEW explode(items) AS item
WHERE position = 1 AND status <> 'cancelled';
SELECT country, count(*), sum(hash(*)) FROM parquet.`${spark.sql.warehouse.dir}/order_lines` GROUP BY country

-- rows: merge profiles
CREATE OR REPLACE TABLE delta.`${spark.sql.warehouse.dir}/profiles` USING delta AS
SELECT customer_id, name, address, CAST(NULL AS STRING) AS email, CAST(joined_on AS TIMESTAMP) AS last_seen_at,
       0L AS event_count, 0L AS order_count, CAST(0 AS DECIMAL(22, 2)) AS revenue
FROM customers;
MERGE INTO delta.`${spark.sql.warehouse.dir}/profiles` p
USING (
  SELECT customer_id, email, last_seen_at, event_count, coalesce(order_count, 0) AS order_count, coalesce(revenue, 0) AS revenue
  FROM (SELECT customer_id, max(email) AS email, max(occurred_at) AS last_seen_at, count(*) AS event_count
        FROM parquet.`${spark.sql.warehouse.dir}/events` GROUP BY customer_id)
  LEFT JOIN (SELECT customer_id, count(DISTINCT order_id) AS order_count, sum(amount) AS revenue
             FROM parquet.`${spark.sql.warehouse.dir}/order_lines` GROUP BY customer_id) USING (customer_id)) s
ON p.customer_id = s.customer_id
WHEN MATCHED THEN UPDATE SET email = s.email, last_seen_at = greatest(p.last_seen_at, s.last_seen_at),
  event_count = p.event_count + s.event_count, order_count = p.order_count + s.order_count, revenue = p.revenue + s.revenue
WHEN NOT MATCHED THEN INSERT (customer_id, email, last_seen_at, event_count, order_count, revenue)
  VALUES (s.customer_id, s.email, s.last_seen_at, s.event_count, s.order_count, s.revenue);
SELECT address.country, count(*), sum(revenue), sum(hash(*)) FROM delta.`${spark.sql.warehouse.dir}/profiles` GROUP BY address.country
