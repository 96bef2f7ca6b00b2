/** Regular expressions in RE2's dialect, matched in place on UTF-8, in linear time. */
@NullMarked
package dev.sheaf.expression.regex;

import org.jspecify.annotations.NullMarked;
