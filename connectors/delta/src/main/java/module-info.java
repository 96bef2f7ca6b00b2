/** Delta Lake tables. */
module dev.sheaf.connector.delta {
    requires com.fasterxml.jackson.databind;
    requires delta.kernel.api;
    requires dev.sheaf.columnar;
    requires dev.sheaf.connector;
    requires dev.sheaf.connector.file;
    requires dev.sheaf.expression;
    requires dev.sheaf.filesystem;
    requires dev.sheaf.operators;
    requires dev.sheaf.parquet;
    requires static org.jspecify;
    requires parquet.format.structures;
    requires roaringbitmap;

    provides dev.sheaf.connector.Connector with
            dev.sheaf.connector.delta.DeltaConnector;
}
