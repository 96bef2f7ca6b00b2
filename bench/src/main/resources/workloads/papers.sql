-- A scholarly index: papers keyed by DOI, with lists of authorships and references. pyarrow writes the files, with its default settings.
-- pyarrow: papers/institutions.parquet
COPY (SELECT md5('institution' || i)::UUID AS institution_id, ['University of ', 'Institute of ', 'Hospital '][1 + i % 3] || left(md5(i::VARCHAR), 9) AS name,
        ['US', 'CN', 'GB', 'DE', 'IN', 'JP', 'FR', 'CA', 'BR', 'ZA', 'SE', 'CL'][1 + floor(12 * pow(hash(i) % 1000 / 1000, 2))::INT] AS country
      FROM generate_series(0, 19999) t(i)) TO '${data}/papers/institutions.parquet';
-- pyarrow: papers/venues.parquet
COPY (SELECT lpad(i::VARCHAR, 4, '0') || '-' || lpad((i * 37 % 10000)::VARCHAR, 4, '0') AS issn, 'Publisher ' || floor(60 * pow(hash(i) % 1000 / 1000, 3))::INT AS publisher,
        ['medicine', 'physics', 'biology', 'computing', 'economics', 'chemistry', 'history'][1 + i % 7] AS discipline
      FROM generate_series(0, 5999) t(i)) TO '${data}/papers/venues.parquet';
-- pyarrow: papers/papers.parquet
COPY (WITH draws AS (SELECT i, floor(6000 * pow(hash(i || 'v') % 100000 / 1e5, 2))::BIGINT AS venue FROM range(3000000) t(i))
      SELECT '10.' || 1000 + i % 700 || '/p' || i AS doi,
        ['A study of ', 'On ', 'Towards ', 'Effects of ', 'Revisiting '][1 + (hash(i || 't') % 5)::INT]
          || ['protein folding', 'graph partitioning', 'soil erosion', 'Quantum Sensing', 'wage growth', 'sepsis', 'medieval trade'][1 + (hash(i || 'u') % 7)::INT]
          || ' in ' || left(md5(i::VARCHAR), 6 + i % 14) AS title,
        lpad(venue::VARCHAR, 4, '0') || '-' || lpad((venue * 37 % 10000)::VARCHAR, 4, '0') AS issn,
        DATE '2000-01-01' + floor(9400 * sqrt(hash(i || 'd') % 100000 / 1e5))::INT AS published_on,
        {'is_open': hash(i || 'o') % 5 < 2, 'license': CASE WHEN hash(i || 'o') % 5 < 2 THEN ['cc-by', 'cc-by-nc', 'cc0'][1 + i % 3] END,
         'fee': CASE WHEN hash(i || 'o') % 5 = 0 THEN (hash(i || 'f') % 400 * 12.5)::DECIMAL(8, 2) END} AS access,
        list_transform(range(1 + (hash(i || 'a') % 5)::INT), lambda k: {
          'orcid': '0000-' || lpad(floor(800000 * pow(hash(i * 8 + k) % 1000000 / 1e6, 2))::BIGINT::VARCHAR, 9, '0'),
          'institution_id': md5('institution' || floor(20000 * pow(hash(i // 2 + k // 2) % 100000 / 1e5, 3))::INT)::UUID}) AS authorships,
        list_transform(list_transform(range((hash(i || 'r') % 5)::INT), lambda k: floor(i * pow(hash(i * 9 + k) % 1000000 / 1e6, 3))::BIGINT),
          lambda cited: '10.' || 1000 + cited % 700 || '/p' || cited) AS cites,
        list_transform(range((hash(i || 'k') % 4)::INT), lambda k: 'topic ' || floor(3000 * pow(hash(i * 5 + k) % 10000 / 1e4, 3))::INT) AS keywords,
        floor(pow(900, hash(i || 'n') % 1000 / 1000))::INT - 1 AS downloads
      FROM draws) TO '${data}/papers/papers.parquet';
-- view: institutions
CREATE VIEW institutions AS SELECT * FROM '${data}/papers/institutions.parquet';
-- view: venues
CREATE VIEW venues AS SELECT * FROM '${data}/papers/venues.parquet';
-- view: papers
CREATE VIEW papers AS SELECT * FROM '${data}/papers/papers.parquet';

-- rows: open access by year
SELECT year(published_on), discipline, count(*), avg(access.is_open::INT), sum(access.fee) FROM papers JOIN venues USING (issn) GROUP BY ALL;
-- ordered: title search
SELECT doi, title, downloads FROM papers WHERE title ILIKE '%quantum sensing%ab%' ORDER BY downloads DESC, doi LIMIT 20;
-- ordered: most cited
SELECT doi, title, n FROM papers JOIN (SELECT cited, count(*) AS n FROM (SELECT unnest(cites) AS cited FROM papers) GROUP BY ALL ORDER BY n DESC, cited LIMIT 100) ON doi = cited
ORDER BY n DESC, doi;
-- rows: output by country
SELECT country, count(DISTINCT doi) FROM (SELECT doi, unnest(authorships) AS a FROM papers WHERE published_on >= DATE '2022-01-01')
JOIN institutions i ON i.institution_id = a.institution_id GROUP BY ALL;
-- ordered: first authors
SELECT authorships[1].orcid AS orcid, count(*) AS n, sum(downloads) FROM papers GROUP BY ALL ORDER BY n DESC, orcid LIMIT 25;
-- rows: team size
SELECT year(published_on) // 5 * 5, least(len(authorships), 4), count(*), quantile_cont(downloads, 0.9) FROM papers GROUP BY ALL;
-- ordered: rising topics
SELECT keyword, count(*) FILTER (WHERE published_on >= DATE '2021-01-01') - count(*) FILTER (WHERE published_on < DATE '2012-01-01') AS growth
FROM (SELECT published_on, unnest(keywords) AS keyword FROM papers) GROUP BY ALL ORDER BY growth DESC, keyword LIMIT 20;
-- rows: one paper
SELECT title, published_on, keywords FROM papers WHERE doi = '10.1245/p12145';
-- rows: best of each publisher
SELECT publisher, doi, downloads FROM papers JOIN venues USING (issn) WHERE access.license = 'cc0'
QUALIFY row_number() OVER (PARTITION BY publisher ORDER BY downloads DESC, doi) <= 3;
-- rows: registrants
SELECT split_part(doi, '/', 1) AS prefix, count(DISTINCT issn), max(published_on) FROM papers WHERE list_contains(keywords, 'topic 0') GROUP BY ALL;
