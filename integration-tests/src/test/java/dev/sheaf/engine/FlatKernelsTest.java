package dev.sheaf.engine;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kernels with caches, runs or word-at-a-time loops, on seeded columns of varying shape, against DuckDB. */
@Tag("large")
class FlatKernelsTest {
    @TempDir
    static Path directory;

    @AutoClose
    private static DuckDbComparator oracle;

    @BeforeAll
    static void createTables() throws SQLException {
        oracle = new DuckDbComparator();
        String table = "'" + directory.resolve("t.parquet") + "'";
        oracle.executeInDuckDb("""
                COPY (SELECT id, if(h % 9 = 0, NULL, h >> (g % 3 * 20)) AS u, (g % 13 + 1)::INT AS k,
                    ((h >> 1)::BIGINT - 4611686018427387904) >> (g % 63)::BIGINT AS n,
                    make_timestamp(((h % 9000000000)::BIGINT - 2500000000) * 1000003) AS ts,
                    if(g % 11 = 0, NULL, [nullif(hash(h, e) % 50, 0)::INT - 25 FOR e IN range((h % 11 * (1 + g % 13 // 12 * 20))::INT)]) AS l,
                    if(h % 13 = 0, NULL, [hash(g, e) % 2 = 0 FOR e IN range((g % 6)::INT)]) AS mask,
                    if(h % 11 = 0, NULL, translate(left(md5(h::VARCHAR), (g % 33)::INT), '012', 'é 日')) AS s
                FROM (SELECT range AS id, hash(range) AS h, hash(range, 1) AS g FROM range(5000))) TO\s""" + table);
        String variants = "'" + directory.resolve("v.parquet") + "'";
        // Runs of equal shape alternate with rows whose keys, types and offset widths differ.
        oracle.executeInDuckDb("COPY (SELECT id, CASE if(id // 64 % 2 = 0, id // 128, k) % 8"
                + " WHEN 0 THEN {a: n, b: {c: s, d: k}}::VARIANT WHEN 1 THEN {b: {d: n, c: k}, a: k}::VARIANT"
                + " WHEN 2 THEN {a: k::VARCHAR, z: repeat('x', k * 30), b: {c: repeat(s, k)}}::VARIANT WHEN 3 THEN {x: 1, y: {c: 2, d: 3}}::VARIANT"
                + " WHEN 4 THEN [k, 2]::VARIANT WHEN 5 THEN k::VARIANT WHEN 6 THEN {a: NULL, b: 5}::VARIANT END AS v FROM "
                + table + ") TO " + variants + " (SHREDDING {v: 'NULL'})");
        oracle.executeInBoth("CREATE VIEW t AS FROM " + table);
        oracle.executeInBoth("CREATE VIEW variants AS FROM " + variants);
    }

    @Test
    void extremesOfTiesAndWideKeysMatchDuckDb() {
        assertThat(oracle.compareResults("""
                SELECT max(floor(k / 4)), min(floor(k / 4)), max(if(k = 7, 'nan'::DOUBLE, k)), min(if(k > 1, 'nan'::DOUBLE, k)),
                    min('nan'::DOUBLE * k), max(cosh(k / 3)) FROM t""")).isTrue();
        assertThat(oracle.compareResults("""
                SELECT k, arg_min(id, n::HUGEINT * 5000 + id), arg_max(id, n::HUGEINT * 5000 + id),
                    arg_max(id, u::HUGEINT * 5000 + id), arg_min(id, -u::HUGEINT * 5000 - id) FROM t GROUP BY k ORDER BY k""")).isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "u % 1000, u // 7, u % (hash(k) // 2 + 1), u // hash(k), u - u // 2, u // 2 + u // 3, (u // 16) * k::UBIGINT, try(u - hash(k)), try(u + hash(k)), try(u * k::UBIGINT)",
                "n::HUGEINT % k, n::HUGEINT // -k, (u::HUGEINT - 5) % k, (n::HUGEINT * u) // k, (n::HUGEINT * u) % (-k), try_cast(n::HUGEINT * k AS UBIGINT)",
                "u & 255, u | hash(k), xor(u, hash(id)), ~u, u >> (id % 70)::UBIGINT, (n::HUGEINT * u) >> (id % 131), (n::HUGEINT * u) & n, ~(n::HUGEINT * u), k::HUGEINT << id % 100",
                "to_json(l) ->> (k - 5), to_json({l: l, s: s}) -> ('$.l[' || id % 300 || ']'), to_json({l: l, s: s}) ->> if(k > 6, 's', '/l/0')",
                "list_has_any(l, [k, NULL, 3]), list_has_all(l[1:4], l[2:3]), list_sort(list_intersect(l[1:5], l[3:])), list_has_any(l, list_reverse(l[30:])), list_has_any(string_split(s, ' '), ['', 'é']), list_has_any([k * 0.0::DOUBLE, 'nan'], [if(k > 6, -0.0::DOUBLE, 1), if(k > 9, 'nan'::DOUBLE, 2)])",
                "json_pretty(to_json({l: l, a: {b: [{c: s}, NULL], e: []::INT[]}, s: s}))",
                "s || n, concat(s, '-', l::VARCHAR, ''), repeat(s, k * 9) || 'é' || s, encode(s) || encode(s), json_object('a\"', n, k::VARCHAR, s, 'é', l), json_object()",
                "to_json(n)::DOUBLE, to_json(k / 8)::DECIMAL(9,3), try_cast(if(id = 4500, 'true', k || '.5')::JSON AS DOUBLE), from_json(to_json({l: l}), '{\"l\":[\"DOUBLE\"]}').l",
                "ts::TIME::TIMETZ::VARCHAR, ts::TIMETZ::VARCHAR, ts::TIMESTAMPTZ::TIMETZ::VARCHAR, timetz_byte_comparable(ts::TIME::TIMETZ)",
                "list_median(l), list_mad(l), list_bit_and(l), list_bit_or(l), list_bit_xor(l), list_product(l[1:5]), list_aggregate(l, 'quantile_cont', 0.25)",
                "list_filter(l, lambda e: e > k - 6), list_filter(l, lambda e, i: i % 3 = 0), list_transform(l, lambda e: e * 2), list_where(l, mask)",
                "list_reduce(l, lambda a, e: a + coalesce(e, k), 0), list_reduce(list_append(l, k), lambda a, e, i: coalesce(a, 0) - coalesce(e, i::INT))",
                "regexp_extract_all(s, '([a-f])(é)?(\\d)?', ['p', 'q', 'r'])::VARCHAR, regexp_extract_all(s, '(A)(b*)', ['p'], 'i')::VARCHAR, overlay(s, 'é!', k)",
                "bin(n), unbin(bin(n)), unhex(hex(n)), repeat(encode(s), k - 2), to_json(s || chr(k::INT + 28)), json_pretty(' [ 1.50, ' || to_json(l) || ']')",
                "({b: s, é: l, a: {d: n, c: k}, z: row(k, {y: 1})}::VARIANT)::JSON ->> '$.z[1].y', (({b: s, a: if(k > 6, {d: n}, NULL)}::VARIANT)).a.d::BIGINT",
                "({b: s, a: {d: n, c: k}}::VARIANT).a.c::INT, (if(k > 6, {b: s}::VARIANT, {a: k, b: n}::VARIANT)).b::VARCHAR",
            })
    void scalarFunctionsMatchDuckDb(String values) {
        assertThat(oracle.compareResults("SELECT id, " + values + " FROM t ORDER BY id"))
                .isTrue();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT k, histogram(id, [7, 100, 101, 900, 2000, 2001])::VARCHAR, histogram_exact(id % 9, [0, 3, 8])::VARCHAR, bit_xor(n), median(id) FROM t GROUP BY k",
                "SELECT id, s, l, r, x FROM t POSITIONAL JOIN range(9000) a(r) POSITIONAL JOIN (SELECT {l: l, s: s}::VARCHAR FROM t WHERE k = 1) b(x) ORDER BY r",
                "SELECT count(*), count(a.l), sum(b.id) FROM (FROM t WHERE id < 0) a POSITIONAL JOIN t b",
                "SELECT k > 1, entropy(id + r * 4000) FROM t, range(3) a(r) GROUP BY 1",
                "SELECT count(*) FROM t a POSITIONAL JOIN range(7)",
                "SELECT id, v.a::BIGINT, v.b.c::VARCHAR, try_cast(v.b.d AS INT), v[1]::INT FROM variants ORDER BY id",
                "SELECT id, v.b.c::VARCHAR, v.x::INT FROM variants WHERE try_cast(v.a AS BIGINT) > 3 AND id % 3 <> 0 ORDER BY id",
                "SELECT id, v.a::BIGINT, variant_typeof(v) FROM variants WHERE v.b.c::VARCHAR > '5' AND try_cast(v.b.d AS INT) > 4 ORDER BY id",
            })
    void queriesMatchDuckDb(String sql) {
        assertThat(oracle.compareResults(sql)).isTrue();
    }
}
