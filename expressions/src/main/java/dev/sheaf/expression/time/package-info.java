/** Calendar arithmetic, units of time and time zone offsets, on primitive values. */
@NullMarked
package dev.sheaf.expression.time;

import org.jspecify.annotations.NullMarked;
