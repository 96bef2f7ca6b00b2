/** Functions of dates, times, intervals and zones. */
@NullMarked
package dev.sheaf.expression.function.datetime;

import org.jspecify.annotations.NullMarked;
