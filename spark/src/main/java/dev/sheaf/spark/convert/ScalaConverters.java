package dev.sheaf.spark.convert;

import dev.sheaf.columnar.Batch;
import dev.sheaf.operators.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.AbstractIterator;
import scala.collection.Iterator;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.reflect.ClassTag;

/** Conversions between Scala and Java collections. */
public final class ScalaConverters {
    private ScalaConverters() {}

    public static <T> List<T> toList(Seq<? extends T> items) {
        return List.copyOf(CollectionConverters.asJava(items));
    }

    public static <T> Seq<T> toSeq(List<? extends T> items) {
        return CollectionConverters.<T>asScala(new ArrayList<T>(items)).toList();
    }

    public static <K, V> scala.collection.immutable.Map<K, V> toScalaMap(Map<K, V> entries) {
        return scala.collection.immutable.Map.from(CollectionConverters.asScala(entries));
    }

    public static <T> Optional<T> toOptional(Option<T> option) {
        return option.isDefined() ? Optional.of(option.get()) : Optional.empty();
    }

    public static <T> ClassTag<T> getClassTag(Class<?> type) {
        return ClassTag.apply(type);
    }

    /**
     * Iterates up to the first null. Elements are fetched lazily, so {@code items} may reuse the previous element's
     * memory.
     */
    public static <T> Iterator<T> toScalaIterator(NullTerminatedIterator<T> items) {
        return new AbstractIterator<T>() {
            private @Nullable T nextItem;
            private boolean exhausted;

            @Override
            public boolean hasNext() {
                if (nextItem == null && !exhausted) {
                    nextItem = items.next();
                    exhausted = nextItem == null;
                }
                return !exhausted;
            }

            @Override
            public T next() {
                if (!hasNext()) {
                    throw new NoSuchElementException();
                }
                T item = Objects.requireNonNull(nextItem);
                nextItem = null;
                return item;
            }
        };
    }

    public static Operator toOperator(Iterator<Batch> batches) {
        return () -> batches.hasNext() ? batches.next() : null;
    }
}
