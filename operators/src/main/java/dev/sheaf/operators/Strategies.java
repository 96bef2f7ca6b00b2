package dev.sheaf.operators;

import dev.sheaf.columnar.error.SheafException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.ServiceLoader;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The strategies that a query uses, keyed by interface. An absent interface uses its default implementation. */
public record Strategies(Map<Class<? extends Strategy>, Strategy> strategiesByType) {
    public static final String DEFAULT_NAME = "default";
    public static final Strategies DEFAULTS = new Strategies(Map.of());

    /** Loads all implementations of {@code strategyType} on the class path. */
    public static <S extends Strategy> List<S> loadAvailable(Class<S> strategyType) {
        return ServiceLoader.load(Strategy.class).stream()
                .filter(provider -> strategyType.isAssignableFrom(provider.type()))
                .map(provider -> strategyType.cast(provider.get()))
                .toList();
    }

    public <S extends Strategy> @Nullable S get(Class<S> strategyType) {
        return strategyType.cast(strategiesByType.get(strategyType));
    }

    /** Returns a copy in which {@code strategyType} uses the strategy called {@code name}. */
    public Strategies with(Class<? extends Strategy> strategyType, String name) {
        Map<Class<? extends Strategy>, Strategy> updated = new HashMap<>(strategiesByType);
        updated.remove(strategyType);
        if (!name.equalsIgnoreCase(DEFAULT_NAME)) {
            List<? extends Strategy> candidates = loadAvailable(strategyType);
            updated.put(
                    strategyType,
                    candidates.stream()
                            .filter(strategy -> strategy.name().equalsIgnoreCase(name))
                            .findFirst()
                            .orElseThrow(() ->
                                    SheafException.semantic("no strategy \"" + name + "\". Available strategies: "
                                            + Stream.concat(
                                                            Stream.of(DEFAULT_NAME),
                                                            candidates.stream().map(Strategy::name))
                                                    .collect(Collectors.joining(", ")))));
        }
        return new Strategies(Map.copyOf(updated));
    }
}
