-- An online game: each player's part in a match, with UUID keys, a struct of results and a list of purchases. DuckDB writes the files, in zstd.
-- file: games/players.parquet
COPY (SELECT md5('player' || i)::UUID AS player_id, 'gamer_' || left(md5(i::VARCHAR), 5 + i % 9) AS handle,
        ['BR', 'US', 'DE', 'KR', 'TR', 'PL', 'JP', 'MX', 'FR', 'VN'][1 + floor(10 * pow(hash(i || 'c') % 1000 / 1000, 2))::INT] AS country,
        {'platform': ['pc', 'pc', 'console', 'mobile'][1 + (hash(i || 'p') % 4)::INT], 'premium': hash(i || 'm') % 9 = 0} AS account,
        DATE '2024-01-01' + (hash(i || 'd') % 700)::INT AS joined_on
      FROM generate_series(0, 249999) t(i)) TO '${data}/games/players.parquet' (FORMAT parquet, COMPRESSION zstd);
-- file: games/heroes.parquet
COPY (SELECT 'hero-' || left(md5(i::VARCHAR), 8) AS hero, ['tank', 'support', 'marksman', 'mage', 'assassin'][1 + i % 5] AS role, 2018 + i % 8 AS released
      FROM generate_series(0, 139) t(i)) TO '${data}/games/heroes.parquet' (FORMAT parquet, COMPRESSION zstd);
-- file: games/participations.parquet
COPY (SELECT md5('match' || i // 10)::UUID AS match_id,
        md5('player' || floor(250000 * pow(hash(i || 'p') % 1000000 / 1e6, 2))::BIGINT)::UUID AS player_id,
        TIMESTAMP '2026-01-01' + to_seconds(i // 10 * 19) AS started_at,
        ['ranked', 'ranked', 'casual', 'arena'][1 + (hash(i // 10) % 4)::INT] AS mode,
        'hero-' || left(md5(floor(140 * pow(hash(i || 'h') % 1000 / 1000, 1.5))::INT::VARCHAR), 8) AS hero,
        (i % 2)::TINYINT AS team, (i + hash(i // 10 || 'w') % 2) % 2 = 0 AS won,
        {'kills': (hash(i || 'k') % 16)::INT, 'deaths': (hash(i || 'e') % 12)::INT, 'damage': (2000 + hash(i || 'g') % 60000)::INT} AS result,
        CASE WHEN hash(i || 'n') % 25 > 0 THEN (12 + hash(i || 'l') % 90 * (1 + hash(i || 'x') % 50 // 47))::INT END AS ping_ms,
        list_transform(range((hash(i || 'b') % 6)::INT), lambda k: {'item': 'item_' || hash(i * 7 + k) % 180, 'minute': (4 * k + hash(i + k) % 6)::INT, 'gold': (300 + hash(i * 7 + k) % 180 * 15)::INT}) AS purchases
      FROM range(5000000) t(i)) TO '${data}/games/participations.parquet' (FORMAT parquet, COMPRESSION zstd);
-- view: players
CREATE VIEW players AS SELECT * FROM '${data}/games/players.parquet';
-- view: heroes
CREATE VIEW heroes AS SELECT * FROM '${data}/games/heroes.parquet';
-- view: participations
CREATE VIEW participations AS SELECT * FROM '${data}/games/participations.parquet';

-- rows: win rate by role
SELECT role, mode, count(*), avg(won::INT), sum(result.kills) / sum(result.deaths) FROM participations JOIN heroes USING (hero) GROUP BY ALL;
-- rows: daily players
SELECT started_at::DATE AS day, count(DISTINCT player_id) FROM participations GROUP BY day;
-- rows: ping by country
SELECT country, account.platform, median(ping_ms), count(*) - count(ping_ms) FROM participations JOIN players USING (player_id) WHERE mode = 'arena' GROUP BY ALL;
-- ordered: opening items
SELECT purchase.item, count(*) AS n, avg(won::INT) FROM (SELECT won, unnest(purchases) AS purchase FROM participations)
WHERE purchase.minute < 5 GROUP BY ALL ORDER BY n DESC, 1 LIMIT 20;
-- rows: gold spent
SELECT list_sum(list_transform(purchases, lambda p: p.gold)) // 1000 AS thousands, count(*), avg(result.damage) FROM participations GROUP BY ALL;
-- ordered: leaderboard
SELECT handle, wins, matches FROM players JOIN (
  SELECT player_id, count(*) FILTER (WHERE won) AS wins, count(*) AS matches FROM participations WHERE mode = 'ranked' GROUP BY ALL) USING (player_id)
WHERE country = 'KR' ORDER BY wins DESC, player_id LIMIT 50;
-- ordered: counters
SELECT a.hero, b.hero, count(*) AS n, avg(a.won::INT) FROM participations a JOIN participations b ON a.match_id = b.match_id AND a.team <> b.team
WHERE a.mode = 'arena' AND a.result.kills >= 12 GROUP BY ALL ORDER BY n DESC, 1, 2 LIMIT 20;
-- rows: one player
SELECT started_at, hero, result.kills, len(purchases) FROM participations WHERE player_id = md5('player4321')::UUID;
-- rows: lapsed players
SELECT year(joined_on), account.premium, count(*) FROM players p
WHERE NOT EXISTS (SELECT 1 FROM participations m WHERE m.player_id = p.player_id AND m.started_at >= TIMESTAMP '2026-03-20') GROUP BY ALL;
-- rows: after a loss
SELECT previous_won, count(*), avg(won::INT) FROM (
  SELECT won, lag(won) OVER (PARTITION BY player_id ORDER BY started_at, team) AS previous_won FROM participations WHERE mode = 'casual') GROUP BY ALL;
