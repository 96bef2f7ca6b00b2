package dev.sheaf.spark.convert;

import org.jspecify.annotations.Nullable;

/** An iterator whose {@link #next} returns null at the end of the input. */
public interface NullTerminatedIterator<T> {
    @Nullable
    T next();
}
