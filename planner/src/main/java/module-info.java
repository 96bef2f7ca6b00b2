/** Logical plans, the optimizer, execution and profiling. */
module dev.sheaf.planner {
    requires dev.sheaf.columnar;
    requires dev.sheaf.connector;
    requires dev.sheaf.expression;
    requires dev.sheaf.operators;
    requires static org.jspecify;

    exports dev.sheaf.planner.execution to
            dev.sheaf;
    exports dev.sheaf.planner.explain to
            dev.sheaf;
    exports dev.sheaf.planner.optimizer to
            dev.sheaf;
    exports dev.sheaf.planner.plan to
            dev.sheaf,
            dev.sheaf.sql;
}
