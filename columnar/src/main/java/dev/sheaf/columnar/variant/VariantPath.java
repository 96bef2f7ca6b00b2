package dev.sheaf.columnar.variant;

import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A sequence of object keys and array indexes. */
public record VariantPath(List<VariantStep> steps) {
    public static final VariantPath ROOT = new VariantPath(List.of());

    /**
     * One level of a path.
     *
     * @param key the case-sensitive key of a field, or null for an element
     * @param index the 0-based index of an element
     */
    public record VariantStep(@Nullable String key, long index) {}

    public static VariantPath ofKey(String key) {
        return new VariantPath(List.of(new VariantStep(key, 0)));
    }

    public static VariantPath ofIndex(long index) {
        return new VariantPath(List.of(new VariantStep(null, index)));
    }

    public VariantPath concat(VariantPath suffix) {
        return new VariantPath(
                Stream.concat(steps.stream(), suffix.steps.stream()).toList());
    }

    public VariantPath dropSteps(int count) {
        return new VariantPath(steps.subList(count, steps.size()));
    }

    /** Returns a function from a root to the value at this path, or to {@link VariantReader#MISSING}. It serves one batch. */
    public LongUnaryOperator createNavigator(VariantReader reader) {
        return new VariantNavigator(this, reader);
    }

    /** The path in SQL notation, such as {@code .a[1]}. */
    @Override
    public String toString() {
        return steps.stream()
                .map(step -> step.key == null ? "[" + (step.index + 1) + "]" : "." + step.key)
                .collect(Collectors.joining());
    }
}
