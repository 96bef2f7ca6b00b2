package dev.sheaf.sql.binder;

import java.util.List;
import java.util.Set;

/** The functions of DuckDB 2.0 that Sheaf lacks, so that a call is refused as unsupported instead of as a misspelling. */
final class UnsupportedFunctions {
    private static final List<String> PREFIXES =
            List.of("__", "json_copy_", "collate_", "icu_", "pg_", "st_", "variant_", "union_", "inet_");
    private static final Set<String> NAMES = Set.of("""
alias array_to_string_comma_default bit_position bitstring bitstring_agg
bitstring_byte_comparable can_cast_implicitly col_description combine combine_aggr create_sort_key
current_connection_id current_query current_query_id current_role
current_schemas current_setting current_transaction_id current_user decimal_average
decimal_division fill finalize format_pg_type format_type get_bit
get_block_size get_type hive_partition_component in_search_path index_key invoke
json_deserialize_sql json_serialize_plan json_serialize_sql lttb make_type map_to_pg_oid
map_type_id_to_pg_oid md5_number md5_number_lower md5_number_upper obj_description
parse_duckdb_log_message parse_formatted_bytes path_join remap_struct replace_type session_user set_bit
setseed setval shobj_description sleep_ms stats sum_no_overflow switch to_aggregate_state txid_current
unpivot_list user vector_type version vertex_extract write_log""".split("\\s+", -1));

    private UnsupportedFunctions() {}

    static boolean contains(String name) {
        return NAMES.contains(name)
                || PREFIXES.stream().anyMatch(name::startsWith)
                || name.matches("has_\\w+_privilege");
    }
}
