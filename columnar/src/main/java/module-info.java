/** Types, off-heap batches, memory accounting and column statistics. */
module dev.sheaf.columnar {
    requires com.fasterxml.jackson.core;
    requires java.management;
    requires static jdk.incubator.vector;
    requires jdk.management;
    requires org.apache.arrow.memory.core;
    requires org.apache.arrow.vector;
    requires static org.jspecify;

    exports dev.sheaf.columnar;
    exports dev.sheaf.columnar.error;
    exports dev.sheaf.columnar.memory;
    exports dev.sheaf.columnar.statistics;
    exports dev.sheaf.columnar.type;
    exports dev.sheaf.columnar.arrow to
            dev.sheaf,
            dev.sheaf.connector.file,
            dev.sheaf.parquet;
    exports dev.sheaf.columnar.jit to
            dev.sheaf,
            dev.sheaf.connector.file,
            dev.sheaf.connector.memory,
            dev.sheaf.expression,
            dev.sheaf.filesystem,
            dev.sheaf.operators,
            dev.sheaf.parquet,
            dev.sheaf.planner;
    exports dev.sheaf.columnar.simd to
            dev.sheaf.connector.file,
            dev.sheaf.expression,
            dev.sheaf.operators,
            dev.sheaf.parquet;
    exports dev.sheaf.columnar.sort to
            dev.sheaf.expression,
            dev.sheaf.operators;
    exports dev.sheaf.columnar.geometry to
            dev.sheaf.connector,
            dev.sheaf.connector.delta,
            dev.sheaf.connector.file,
            dev.sheaf.expression,
            dev.sheaf.operators,
            dev.sheaf.parquet;
    exports dev.sheaf.columnar.variant to
            dev.sheaf,
            dev.sheaf.connector,
            dev.sheaf.connector.file,
            dev.sheaf.expression,
            dev.sheaf.parquet,
            dev.sheaf.planner;
    exports dev.sheaf.columnar.variant.column to
            dev.sheaf.connector.file,
            dev.sheaf.expression,
            dev.sheaf.parquet;
    exports dev.sheaf.columnar.scheduler to
            dev.sheaf,
            dev.sheaf.filesystem,
            dev.sheaf.operators,
            dev.sheaf.parquet,
            dev.sheaf.planner;
    exports dev.sheaf.columnar.logging to
            dev.sheaf.connector.file,
            dev.sheaf.filesystem.s3;
}
