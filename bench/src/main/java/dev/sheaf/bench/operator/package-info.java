/** The operator suites: their sweeps, their data, and the variants in which JMH runs them. */
@NullMarked
package dev.sheaf.bench.operator;

import org.jspecify.annotations.NullMarked;
