package dev.sheaf.columnar.jit;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Specializes a template class for each specification, so that one source serves every type and operator at the speed
 * of a hand-written loop.
 *
 * <p>A template is a top-level class with a no-argument constructor, no nested classes and no lambdas. It reads its
 * specification with {@link #getSpecification} and copies what it needs into {@code static final} fields. Each
 * specialization is a hidden class, in which the JIT treats those fields as constants and keeps a separate profile.
 * Compare enum constants with {@code ==}: neither an enum {@code switch} nor an enum's fields are constant-folded. A
 * specialization is never inlined into its caller, so call it for many rows at a time.
 *
 * @param <S> the specification, a value with {@code equals}, typically a record
 * @param <K> the interface that the template implements; instances are shared, so they must be stateless
 */
public final class KernelSpecializer<S, K> {
    private final MethodHandles.Lookup lookup;
    private final Class<K> kernelType;
    private final Class<? extends K> template;

    /** Null unless the template is {@link Tiered}. */
    private final @Nullable MethodHandle genericConstructor;

    private final Map<S, K> kernels = new ConcurrentHashMap<>();
    private final Map<S, K> specializations = new ConcurrentHashMap<>();
    private final Map<S, KernelTier> tiers = new ConcurrentHashMap<>();
    private volatile byte @Nullable [] templateBytes;

    /** {@code lookup} belongs to a class in the template's package. */
    public KernelSpecializer(MethodHandles.Lookup lookup, Class<K> kernelType, Class<? extends K> template) {
        this.lookup = lookup;
        this.kernelType = kernelType;
        this.template = template;
        // A template has no nested class, so the only other member of its nest is the generic kernel.
        Class<?>[] nestMembers = template.getNestMembers();
        genericConstructor =
                nestMembers.length == 1 ? null : findConstructor(lookup, nestMembers[1], Object.class, Supplier.class);
    }

    /** Called by a template's static initializer, with its own {@code MethodHandles.lookup()}. */
    public static <S> S getSpecification(MethodHandles.Lookup lookup, Class<S> type) {
        try {
            return Objects.requireNonNull(
                    MethodHandles.classData(lookup, "_", type),
                    "a template must be instantiated through KernelSpecializer");
        } catch (IllegalAccessException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    public K get(S specification) {
        K kernel = kernels.get(specification);
        return kernel != null ? kernel : kernels.computeIfAbsent(specification, this::createKernel);
    }

    /**
     * For a caller that has a slower way of its own: returns null until {@code specification} has had
     * {@code thresholdRowCount} rows, and its specialization has been compiled (see {@link KernelTier}).
     */
    public @Nullable K findIfHot(S specification, int rowCount, int thresholdRowCount) {
        return kernelType.cast(getTier(specification, thresholdRowCount).findSpecialization(rowCount));
    }

    /** Returns the state behind {@link #findIfHot}, for a caller that retains it to save a lookup for each batch. */
    public KernelTier getTier(S specification, int thresholdRowCount) {
        KernelTier tier = tiers.get(specification);
        if (tier == null) {
            tier = tiers.computeIfAbsent(
                    specification, _ -> new KernelTier(() -> get(specification), thresholdRowCount));
        }
        return tier;
    }

    private K createKernel(S specification) {
        if (genericConstructor == null) {
            return defineSpecialization(specification);
        }
        Supplier<K> specialization = () -> specializations.computeIfAbsent(specification, this::defineSpecialization);
        try {
            return kernelType.cast(
                    (Object) genericConstructor.invokeExact((Object) specification, (Supplier<?>) specialization));
        } catch (Throwable e) {
            throw toUnchecked(e);
        }
    }

    private K defineSpecialization(S specification) {
        try {
            MethodHandles.Lookup kernelLookup =
                    lookup.defineHiddenClassWithClassData(readTemplate(), specification, true);
            return kernelType.cast((Object)
                    findConstructor(kernelLookup, kernelLookup.lookupClass()).invokeExact());
        } catch (Throwable e) {
            throw toUnchecked(e);
        }
    }

    private byte[] readTemplate() throws IOException {
        byte[] bytes = templateBytes;
        if (bytes == null) {
            try (InputStream input = template.getResourceAsStream(template.getSimpleName() + ".class")) {
                bytes = Objects.requireNonNull(input, template.getName()).readAllBytes();
            }
            templateBytes = bytes;
        }
        return bytes;
    }

    private static MethodHandle findConstructor(
            MethodHandles.Lookup lookup, Class<?> type, Class<?>... parameterTypes) {
        try {
            return lookup.findConstructor(type, MethodType.methodType(void.class, parameterTypes))
                    .asType(MethodType.methodType(Object.class, parameterTypes));
        } catch (ReflectiveOperationException e) {
            throw toUnchecked(e);
        }
    }

    /** Throws {@code failure} if it is an error. */
    private static RuntimeException toUnchecked(Throwable failure) {
        return switch (failure) {
            case RuntimeException exception -> exception;
            case Error error -> throw error;
            default -> throw new LinkageError(failure.getMessage(), failure);
        };
    }
}
