package dev.sheaf.engine.session;

import dev.sheaf.columnar.error.SheafException;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A setting's lowercase name and its new value.
 *
 * @param values one value, or the items of a list; null to reset to the default
 */
record SettingAssignment(String name, @Nullable List<String> values) {
    boolean isReset() {
        return values == null;
    }

    List<String> asList() {
        return Objects.requireNonNullElse(values, List.of());
    }

    String asString(String defaultValue) {
        if (values != null && values.size() != 1) {
            throw SheafException.semantic(name + " requires exactly one value, got " + values.size());
        }
        return values == null ? defaultValue : values.getFirst();
    }

    int asInt(int defaultValue, int maxValue) {
        String value = asString(Integer.toString(defaultValue));
        if (!value.matches("[1-9]\\d{0,8}") || Integer.parseInt(value) > maxValue) {
            throw SheafException.semantic(name + " must be an integer from 1 to " + maxValue + ", got '" + value + "'");
        }
        return Integer.parseInt(value);
    }

    boolean asBoolean(boolean defaultValue) {
        return isReset() ? defaultValue : List.of("true", "on").contains(asOneOf("true", "false", "on", "off"));
    }

    /** The first of {@code allowedValues} is the default. */
    String asOneOf(String... allowedValues) {
        String value = asString(allowedValues[0]).toLowerCase(Locale.ROOT);
        if (!List.of(allowedValues).contains(value)) {
            throw SheafException.semantic(name + " must be " + allowedValues[0] + " or " + allowedValues[1]);
        }
        return value;
    }
}
