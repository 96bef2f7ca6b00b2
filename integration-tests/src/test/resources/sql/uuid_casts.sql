-- Canonical text takes the fast path in both directions, and other text the general parser
SELECT count(*), count(*) FILTER (WHERE replace(u::VARCHAR::UUID::VARCHAR, '-', '') = h), min(u::VARCHAR), max(u::VARCHAR) FROM (SELECT md5(range::VARCHAR) h, h::UUID u FROM range(3000))
    BIGINT|BIGINT|VARCHAR|VARCHAR|
    3000|3000|0004d0b5-9e19-461f-f126-e3a08a814c33|ffeed84c-7cb1-ae7b-f4ec-4bd78275bb98|
SELECT t, TRY_CAST(t AS UUID)::VARCHAR FROM (VALUES ('00000000-0000-0000-0000-000000000000'), ('ffffffff-ffff-ffff-ffff-ffffffffffff'), ('89ABCDEF-0123-4567-89ab-cdef01234567'), ('89abcdeg-0123-4567-89ab-cdef01234567'), ('89abcdef-0123-4567-89ab-cdef0123456:'), ('89abcdef-0123+4567-89ab-cdef01234567'), ('89abcdef-01`3-4567-89ab-cdef01234567'), ('89abcdef-0123-4567-8éb-cdef01234567'), ('{89abcdef-0123-4567-89ab-cdef01234567}'), (''), (NULL)) v(t)
    VARCHAR|VARCHAR|
    00000000-0000-0000-0000-000000000000|00000000-0000-0000-0000-000000000000|
    89ABCDEF-0123-4567-89ab-cdef01234567|89abcdef-0123-4567-89ab-cdef01234567|
    89abcdef-0123+4567-89ab-cdef01234567|NULL|
    89abcdef-0123-4567-89ab-cdef0123456:|NULL|
    89abcdef-0123-4567-8éb-cdef01234567|NULL|
    89abcdef-01`3-4567-89ab-cdef01234567|NULL|
    89abcdeg-0123-4567-89ab-cdef01234567|NULL|
    NULL|NULL|
    ffffffff-ffff-ffff-ffff-ffffffffffff|ffffffff-ffff-ffff-ffff-ffffffffffff|
    {89abcdef-0123-4567-89ab-cdef01234567}|89abcdef-0123-4567-89ab-cdef01234567|
    |NULL|
SELECT t::UUID FROM (VALUES ('89abcdef-0123-4567-89ab-cdef01234567'), ('89abcdef-0123-4567-89ab-cdef0123456x')) v(t)
    error|
-- A comparison of a UUID's text with a constant compares UUIDs only if the constant is canonical
SELECT count(*) FILTER (WHERE u::VARCHAR = 'c4ca4238-a0b9-2382-0dcc-509a6f75849b'), count(*) FILTER (WHERE u::VARCHAR = 'C4CA4238-a0b9-2382-0dcc-509a6f75849b'), count(*) FILTER (WHERE u::VARCHAR < 'c4ca4238-a0b9-2382-0dcc-509a6f75849b'), count(*) FILTER (WHERE u::VARCHAR >= '8'), count(*) FILTER (WHERE u::VARCHAR <> 'x') FROM (SELECT md5(nullif(range, 5)::VARCHAR)::UUID u FROM range(300))
    BIGINT|BIGINT|BIGINT|BIGINT|BIGINT|
    1|0|227|147|299|
