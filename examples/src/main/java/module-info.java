module example {
    requires dev.sheaf;

    // Sheaf constructs the records that a query's rows are read as.
    opens example to
            dev.sheaf;
}
