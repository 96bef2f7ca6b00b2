/** Tables in memory. */
module dev.sheaf.connector.memory {
    requires dev.sheaf.columnar;
    requires dev.sheaf.connector;
    requires dev.sheaf.expression;
    requires dev.sheaf.operators;
    requires static org.jspecify;

    provides dev.sheaf.connector.Connector with
            dev.sheaf.connector.memory.MemoryConnector;
}
