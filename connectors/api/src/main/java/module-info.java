/** The interfaces of catalogs, tables, transactions and writers. */
module dev.sheaf.connector {
    requires transitive dev.sheaf.columnar;
    requires transitive dev.sheaf.expression;
    requires transitive dev.sheaf.filesystem;
    requires transitive dev.sheaf.operators;
    requires static org.jspecify;

    exports dev.sheaf.connector;
}
