/** The SQL parser and binder. */
module dev.sheaf.sql {
    requires dev.sheaf.columnar;
    requires dev.sheaf.connector;
    requires dev.sheaf.expression;
    requires dev.sheaf.operators;
    requires dev.sheaf.planner;
    requires static org.jspecify;

    exports dev.sheaf.sql.ast to
            dev.sheaf;
    exports dev.sheaf.sql.binder to
            dev.sheaf;
    exports dev.sheaf.sql.parser to
            dev.sheaf;
}
