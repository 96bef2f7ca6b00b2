package dev.sheaf.bench.operator;

import java.util.List;

/**
 * One point in an operator's parameter sweeps. At most one parameter differs from its default, which is its first
 * value.
 *
 * @param sweep the parameter that differs, or "" for none
 */
public record BenchmarkParameters(OperatorSuite suite, String sweep, String value) {
    public static final String DEFAULT_POINT = "usual";

    /** Parses the format that {@link #name} returns. */
    public static BenchmarkParameters parse(OperatorSuite suite, String name) {
        String[] parts = name.split(":", 2);
        if (name.equals(DEFAULT_POINT)) {
            return new BenchmarkParameters(suite, "", "");
        }
        if (parts.length < 2 || !suite.getSweeps().containsKey(parts[0])) {
            throw new IllegalArgumentException(
                    "a point of " + suite.getTitle() + " is \"usual\" or SWEEP:VALUE, with a sweep of "
                            + suite.getSweeps().keySet());
        }
        return new BenchmarkParameters(suite, parts[0], parts[1]);
    }

    public String name() {
        return sweep.isEmpty() ? DEFAULT_POINT : sweep + ":" + value;
    }

    /** The value of a parameter, or "" if the suite has none of that name. */
    String get(String parameter) {
        return parameter.equals(sweep)
                ? value
                : suite.getSweeps().getOrDefault(parameter, List.of("")).getFirst();
    }

    double getDouble(String parameter) {
        return get(parameter).isEmpty() ? 0 : Double.parseDouble(get(parameter));
    }
}
