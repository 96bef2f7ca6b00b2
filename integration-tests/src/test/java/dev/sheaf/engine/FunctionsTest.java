package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Functions on seeded columns, row by row against DuckDB. */
class FunctionsTest {
    @TempDir
    static Path directory;

    @AutoClose
    private static DuckDbComparator oracle;

    @BeforeAll
    static void createTestTable() throws SQLException {
        oracle = new DuckDbComparator();
        String file = "'" + directory.resolve("t.parquet") + "'";
        oracle.executeInDuckDb("""
                COPY (SELECT range AS id, if(h % 9 = 0, NULL, ((h >> 1)::BIGINT - 4611686018427387904) >> (h // 7 % 63)::BIGINT) AS n,
                  (h // 11 % 13)::INT AS k, (g % 1000003 - 500000.0)::DOUBLE / 10 ** (h % 9) AS x,
                  if(g % 7 = 0, NULL, (((g >> 1)::BIGINT - 4611686018427387904) >> (g // 5 % 63)::BIGINT)::DECIMAL(24,0) * 123456789.012)::DECIMAL(38,6) AS wide,
                  make_timestamp(((h % 9000000000)::BIGINT - 2500000000) * 1000003) AS ts, DATE '1970-01-01' + ((g % 2000000)::INT - 1000000) AS day,
                  if(h % 11 = 0, NULL, translate(left(md5(h::VARCHAR), (g % 33)::INT), '01234', 'é 日😀A')) AS s,
                  if(g % 11 = 0, NULL, [nullif(hash(h, e) % 6, 0)::INT FOR e IN range((h % 5 * (1 + g % 13 // 12 * 90))::INT)]) AS l,
                  [nullif(hash(g, e) % 6, 0)::INT FOR e IN range((g % 4)::INT)] AS part,
                  ['{"a": ' || (g % 1000) / 8 || ', "b" : [1, "c\\n\\u00e9\\/", {"a":null}, ] }', '[' || h || ',true,-0.50,1e3,12e30,0.0000001]', ' "x\\"y" ', '{"\\u0061":{"b":[]},"a":2}',
                   'null', '{"b":["' || md5(g::VARCHAR) || '",-7]}'][(h // 3 % 6 + 1)::INT] AS j
                FROM (SELECT range, hash(range) AS h, hash(range, 1) AS g FROM range(1500))) TO\s""" + file);
        oracle.executeInBoth("CREATE VIEW t AS FROM " + file);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "wide + n, wide - 0.000001, n - wide, wide * k, (k - 6) * wide, n::DECIMAL(38,17), n::HUGEINT * n, try_cast(wide AS DECIMAL(38,12))",
                "abs(n)::DECIMAL(19,0) + 4000000000000000000::DECIMAL(19,0), try_cast(n AS DECIMAL(19,1)), try_cast(n AS DECIMAL(20,3))",
                "n::VARCHAR, x::VARCHAR, (n // 10)::DECIMAL(18,0)::VARCHAR, ((n // 10)::DECIMAL(18,0) * 0.000000001)::VARCHAR, l::VARCHAR, [x, NULL]::VARCHAR, ts::VARCHAR",
                "n::BOOLEAN, (x * (k - 1))::BOOLEAN, wide::BOOLEAN, ts::TIME::VARCHAR, ts::DATE, k << k, log2(abs(x) + 0.5), log2(1 << k) = k",
                "year(day), month(day), day(day), dayofyear(day), week(day), last_day(day) - day, (day + INTERVAL 13 MONTH)::DATE - day, year(ts), day(ts), dayname(ts), monthname(day)",
                "epoch_us(timezone('America/Sao_Paulo', ts)), timezone('Australia/Lord_Howe', timezone('UTC', ts))::VARCHAR, strftime(ts, '%d %-m %y %H:%M')",
                "hex(n), hex(s), md5(s), sha1(s), sha256(s), base64(encode(s)), decode(from_base64(base64(encode(s)))), strip_accents(s), nfc_normalize(s)",
                "translate(s, 'aé😀b', '日x'), replace(s, 'a', 'éé'), replace(s, ' ', ''), string_split(s, 'é'), string_split(s, ''), s || n, range(k, 20, k + 1), generate_series(k, 3, -2)",
                "s LIKE '%a_b%', s LIKE '%é%_A_', s LIKE '_%_日%', s LIKE '%a%__', s GLOB '*[a-c]*A*', md5(s) GLOB '?[!1-5]*f', regexp_matches(s, '\\bA.\\d'), regexp_full_match(s, '(?i)[^f]*a.?')",
                "regexp_extract(s, '(\\pL+)(\\d)?', 2), regexp_extract_all(s, '([a-f])|é', 1), regexp_split_to_array(s, '[ 日]+'), regexp_split_to_array(s, ''), regexp_split_to_array(s, 'a*'), regexp_split_to_array(s, '\\b'), regexp_split_to_array(s, '^|9?$'), regexp_replace(s, '(\\d)(a?)', '<\\2\\1\\\\>'), regexp_replace(s, '[a-c]*', '-', 'g')",
                "printf('%d%% of %s, %6.2f|%-5s|%04d', n, s, x, 'ab', k - 6), format('{1}{{{0:>4}}}', k, s), printf(if(k > 3, '%d', '<%3d>'), k), printf('%s', s, n)",
                "list_has_any(l, part), list_has_all(l, part), list_sort(list_intersect(l, part)), list_first(l), list_last(l), list_any_value(l), list_count(l)",
                "list_sort(l), list_sort(l, 'DESC', 'NULLS FIRST'), list_sort(string_split(s, 'a')), list_sort([wide, n, 0]), list_sort([part, l]), list_unique(l)",
                "json(j), json_type(j), json_keys(j), json_array_length(j), j -> '$.a', j ->> '$.b[1]', j ->> '$.b[#-1]', j ->> '$', j ->> k % 6, json_type(j, '$[*]'), json_type(j, '$.*'), json_extract(j, '$.b[*]')[2]",
                "json_valid(j), json_valid(j[1:k * 3]), json_valid(replace(j, '0', '00')), json_valid(replace(j, ':', ' ')), json_valid(j || j), to_json(n), to_json({'s': s || '\"', 'l': l})",
                "pow(abs(x), k - 6), pow(k // 6, 'nan'::DOUBLE), atan(x), repeat(s, k), lpad(s, 9 * k, s || 'x' || s)",
                "bit_count(n),  bit_count(k - 6), bit_count((k - 6)::TINYINT), bit_count(k::UTINYINT * 20::UTINYINT)",
                "({'a': n, 'b': s}).b, n // 1, n // 2, n % 7, n // 1000003, n % 9223372036854775807, n // 4611686018427387904, (k - 6) // 4, (k - 6) % 3, (n % 99999)::DECIMAL(9,2) % 0.7",
                "bin(n), bin(s), unbin(bin(n)), unhex(hex(n)), to_base(id * id, (id % 35 + 2)::INT, 3), url_encode(s), url_decode(url_encode(s) || '%z%'), regexp_escape(s), format_bytes(n), formatreadabledecimalsize(n), bar(x, -5, 20, 12.5), encode(s)[2:k], repeat(encode(s), k)",
                "parse_path(replace(s, 'a', '/')), parse_dirname(replace(s, 'a', '/')), parse_dirpath(replace(s, 'a', chr(92)), 'backslash'), parse_filename(translate(s, 'ab', '/.'), k > 3), trunc(x, 1), trunc(wide, 2), trunc(n, -2)",
                "jaro_similarity(s, reverse(s)), jaro_winkler_similarity(s, s[1:k] || 'éab', 0.5), damerau_levenshtein(s, reverse(s)), jaccard(s || 'a', 'abé'), hamming(md5(s), md5(j)), length_grapheme(s || 'é' || chr(776)), left_grapheme(s, k - 3), right_grapheme(s, k - 3), substring_grapheme(s, k, 2)",
                "regexp_extract(s, '([a-f])(é)?', ['p', 'q'])::VARCHAR, regexp_extract_all(s, '([a-f])(é)?', ['p', 'q'])::VARCHAR, equi_width_bins(-k, id, id % 9 + 1, id % 2 = 0), equi_width_bins(-0.5, id::DOUBLE, id % 9 + 1, id % 2 = 0)",
                "hash(n), hash(s, k), hash(x), hash(x::FLOAT), hash(wide, day), hash(l, part), hash({'a': ts, 'b': k > 3}), hash((-k)::DECIMAL(4,1)), hash(md5(s)::UUID), hash(to_hours(k * 300)), hash(array_value(k, 1))",
                "list_zip(l, part)::VARCHAR, list_zip(l, part, k > 3)::VARCHAR, list_select(l, [id % 3, 1, 0]), list_where(l, [coalesce(k > 3, false), true, false, true]), list_resize(part, k, k), list_resize(l, k), repeat(part, k - 2), list_grade_up(part, 'DESC'), list_slice(l, k - 3, -1, 2), list_slice(l, -1, 1, -1 - id % 3)",
                "map_concat(MAP {1: k, 2: 0}, MAP {k: 7})::VARCHAR, struct_update({'a': k, 'b': n}, a := s, c := 1)::VARCHAR, struct_position(row(k, 3, n), 3), overlay(s, 'é!', k, 2), asinh(x), lgamma(k + 0.5), fmod(x, k), nextafter(x, 0)",
                "json_pretty(j), json_structure(j), json_strip_nulls(j), json_normalize(j), json_contains(j, '{\"a\":null}'), json_exists(j, '$.b[2]'), json_value(j, '$.a'), j -> '$..a', j -> '$.**'",
                "json_merge_patch(j, '{\"a\":null,\"c\":{\"d\":null,\"e\":1}}'), json_deep_merge(j, '{\"a\":null,\"b\":{\"e\":1}}'), json_merge_patch_diff('{\"a\":1,\"b\":{\"c\":2}}', j), json_set(j, '$.b[#]', j), json_insert(j, '$.c.d[0]', '1'), json_replace(j, '/b/1', '2'), json_remove(j, '$.b[#-1]')",
                "json_object('k', k, coalesce(s, ''), l, 'j', j::JSON), json_array(n, s, NULL), from_json(j, '{\"a\":\"DOUBLE\",\"b\":[\"VARCHAR\"]}')::VARCHAR, (SELECT list(concat(key, value, type, atom, id, parent, fullkey, path) ORDER BY id) FROM json_tree(j))",
            })
    void scalarFunctionsMatchDuckDb(String values) {
        assertThat(oracle.compareResults("SELECT id, " + values + " FROM t ORDER BY id"))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "list(s ORDER BY id DESC), list(n), list(k > 3 ORDER BY x, id), list(part ORDER BY wide, id), string_agg(s, '' ORDER BY -id)",
                "first(s ORDER BY id DESC), last(n IS NULL ORDER BY n NULLS FIRST), first(n ORDER BY n DESC), first(n ORDER BY n DESC NULLS FIRST), last(x ORDER BY x)",
                "mode(least(id % 7, 3))",
                "max_by(s, id), min_by(l, -id), max_by(s, id::HUGEINT * id), min(wide), max(wide), max(to_days(nullif(k, 3)))",
                "mode(s[1:0]) FILTER (WHERE id % 2 = 0), mode(nullif(least(id % 9, 6), 0)), mode(5), count(DISTINCT s), sum(n), median(k), mode(NULL::INT)",
                "skewness(x), kurtosis(x), kurtosis_pop(x), sem(x), fsum(x), favg(x), regr_r2(x, id), regr_intercept(x, id), regr_count(x, n), regr_avgx(x, id), regr_sxy(x, id), geomean(abs(x) + 1), weighted_avg(x, id)",
                "histogram(id % 7)::VARCHAR, histogram(s)::VARCHAR, histogram(part)::VARCHAR, histogram(x, [0, 1, 5])::VARCHAR, histogram_exact(k, [1, 3])::VARCHAR, entropy(s), entropy(wide), mad(x), mad(id::DECIMAL(9,2)), mad(ts)",
                "max(n, 5), min(s, 3), arg_max(l, id, 4), arg_min(s, -id, 40), arg_max_null(n, id), arg_min_nulls_last(n, id, 3), json_group_array(id % 1), json_group_object('a', 1)",
            })
    void aggregateFunctionsMatchDuckDb(String calls) {
        assertThat(oracle.compareResults("SELECT k, " + calls + " FROM t GROUP BY k"))
                .isTrue();
        assertThat(oracle.compareResults("SELECT " + calls + " FROM t")).isTrue();
        assertThat(oracle.compareResults("SELECT " + calls + " FROM t WHERE x > 1e9"))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "wide * 1000000",
                "n::HUGEINT * n * n",
                "wide + 99999999999999999999999999999999.0",
                "n << 20",
                "json(j[1:9])",
                "decode(encode(s)[1:1])"
            })
    void bothEnginesRejectExpression(String value) {
        assertThat(oracle.compareResults("SELECT " + value + " FROM t")).isFalse();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "if(k = 0, NULL, {'a': nullif(k % 3, 1), 'b': s[1:1]})",
                "(k % 2, if(k % 3 = 0, NULL, {'l': part, 'n': NULL::INT}))",
                "part",
                "l[1:2]",
                "[k % 2 / 2]"
            })
    void nestedGroupingKeysMatchDuckDb(String key) {
        assertThat(oracle.compareResults("SELECT " + key + " AS v, count(*), min_by(l, id) FROM t GROUP BY v"))
                .isTrue();
        assertThat(oracle.compareResults("SELECT count(DISTINCT " + key + "), count(DISTINCT k) FROM t"))
                .isTrue();
    }

    @Test
    void modeBreaksTiesByFirstOccurrence() throws SQLException {
        assertThat(oracle.queryRows("SELECT mode((id + 3) % 5) FROM t")).containsExactly("BIGINT", "3");
    }
}
