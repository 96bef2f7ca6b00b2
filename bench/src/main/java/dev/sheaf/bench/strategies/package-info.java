/** Operator designs that are being tried. docs/strategies.md shows how to add one. */
@NullMarked
package dev.sheaf.bench.strategies;

import org.jspecify.annotations.NullMarked;
