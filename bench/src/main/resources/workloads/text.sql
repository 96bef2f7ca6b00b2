-- About 1 GB each of CSV and JSON Lines: numbers, and text with commas, quotes and line ends in it.

-- file: text/readings.csv
COPY (SELECT i AS id, (h % 5000)::INT AS sensor, TIMESTAMP '2026-01-01' + to_seconds(i) AS taken,
             (h // 7 % 100000)::INT / 100 AS value, (h // 11 % 2000000)::INT / 10000 - 100 AS drift,
             (h // 13 % 1000000007) / 1000000007 AS share, (h // 17 % 100000000000)::BIGINT AS counter,
             CASE WHEN h % 10 > 0 THEN (h // 19 % 300)::INT - 50 END AS level
      FROM (SELECT i, hash(i) AS h FROM range(12000000) t(i))) TO '${data}/text/readings.csv';

-- file: text/readings.json
COPY (SELECT r.* FROM '${data}/text/readings.csv' r WHERE id % 2 = 0) TO '${data}/text/readings.json';

-- file: text/reviews.csv
COPY (SELECT i AS id, ['Ana Sousa', 'Li, Wei', 'Zoë O''Neill', 'Иван Петров'][1 + (h % 4)::INT] || ' ' || h % 9973 AS author,
             DATE '2020-01-01' + (h // 5 % 2000)::INT AS day, 'Item ' || left(md5(h::VARCHAR), 6 + (h % 20)::INT) AS title,
             repeat(['It came on time, well packed. ', 'Does what it says, and no more. ', 'Cheap, light, and a little loud. '][1 + (h % 3)::INT], 2 + (h // 3 % 9)::INT)
               || CASE WHEN h % 4 = 0 THEN 'The box says "new". ' WHEN h % 7 = 0 THEN chr(10) ELSE '' END || md5(i::VARCHAR) AS body
      FROM (SELECT i, hash(i) AS h FROM range(3400000) t(i))) TO '${data}/text/reviews.csv' (FORCE_QUOTE (author, title, body));

-- file: text/reviews.json
COPY (SELECT id, {'name': author, 'since': day} AS author, string_split(title, ' ') AS tags, body
      FROM '${data}/text/reviews.csv' WHERE id % 6 > 0) TO '${data}/text/reviews.json';

-- rows: CSV numbers, all columns
SELECT max(id), sum(sensor), max(taken), sum(value), max(drift), sum(share), sum(counter), count(level) FROM '${data}/text/readings.csv';

-- rows: CSV numbers, two columns
SELECT sensor % 10, avg(value) FROM '${data}/text/readings.csv' GROUP BY ALL;

-- rows: CSV text, all columns
SELECT max(id), max(author), min(day), min(title), sum(strlen(body)) FROM '${data}/text/reviews.csv';

-- rows: CSV text, filtered
SELECT year(day), count(*) FROM '${data}/text/reviews.csv' WHERE body LIKE '%"new"%' GROUP BY ALL;

-- rows: JSON numbers, all columns
SELECT max(id), sum(sensor), max(taken), sum(value), max(drift), sum(share), sum(counter), count(level) FROM '${data}/text/readings.json';

-- rows: JSON numbers, two columns
SELECT sensor % 10, avg(value) FROM '${data}/text/readings.json' GROUP BY ALL;

-- rows: JSON text, all columns
SELECT max(id), max(author.name), min(author.since), sum(len(tags)), sum(strlen(body)) FROM '${data}/text/reviews.json';

-- rows: JSON text, filtered
SELECT year(author.since), count(*) FROM '${data}/text/reviews.json' WHERE body LIKE '%"new"%' GROUP BY ALL;
