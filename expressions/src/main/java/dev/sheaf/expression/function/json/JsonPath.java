package dev.sheaf.expression.function.json;

import dev.sheaf.columnar.error.SheafException;
import dev.sheaf.columnar.memory.QueryScope;
import dev.sheaf.columnar.type.ByteString;
import dev.sheaf.expression.Expr;
import dev.sheaf.expression.cast.JsonScanner;
import dev.sheaf.expression.kernel.RowCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A path into JSON text: {@code $.a[0]}, with {@code *} and {@code [#-1]}; a pointer, {@code /a/0}; or one key or index. */
record JsonPath(List<PathStep> steps) {

    private static final int MAX_STEP_COUNT = 1000;
    private static final Pattern STEP = Pattern.compile(
            "\\G(?:\\.\\*\\*|\\.\\.\\*|\\.\\.(?=\\[)|\\.(?=\\.[^.])|\\.\"((?:[^\"\\\\]++|\\\\.)*+)\"|\\.([^.\\[\"][^.\\[]*+)|\\[(?:#(?=-))?(-?\\d{1,18}|\\*|#)\\])",
            Pattern.DOTALL);

    /**
     * Matches a member by {@code key}, or an element by {@code index}, which counts from the end if negative.
     * {@code wildcard} is the opening bracket of the container whose items all match, or 0.
     */
    record PathStep(
            @Nullable ByteString key,
            @Nullable Integer index,
            char wildcard,
            @Nullable ByteString quotedKey) {
        /** The wildcard that matches a value and all its descendants. */
        static final char RECURSIVE = '*';

        PathStep(@Nullable ByteString key, @Nullable Integer index, char wildcard) {
            this(
                    key,
                    index,
                    wildcard,
                    key == null ? null : ByteString.fromUtf8(JsonScanner.quoteString(key.toString())));
        }

        /** Whether this step selects the position after the last of {@code elementCount} elements. */
        boolean isAppendIndex(int elementCount) {
            return index != null && (index == elementCount || index == Integer.MAX_VALUE);
        }

        int findChild(JsonTape tape, int node, RowCursor row) {
            int elementsToSkip =
                    index == null || !tape.isArray(node) ? -1 : index < 0 ? tape.countValues(node) + index : index;
            for (int value = tape.getFirstValue(node);
                    value < tape.getEnd(node);
                    value = tape.getNextValue(node, value)) {
                if (tape.isObject(node)
                        ? key != null && tape.hasContent(value - 1, key.getBytes(), row)
                        : elementsToSkip-- == 0) {
                    return value;
                }
            }
            return JsonTape.NOT_FOUND;
        }

        PathStep(@Nullable ByteString key, @Nullable Integer index) {
            this(key, index, '\0');
        }
    }

    static JsonPath of(Object pathValue) {
        String path = pathValue.toString();
        if (pathValue instanceof Long index) {
            return new JsonPath(List.of(createIndexStep(index)));
        }
        if (path.startsWith("/") || (path.contains("\"") && !path.startsWith("$"))) {
            return new JsonPath(Stream.of(
                            path.substring(path.startsWith("/") ? 1 : 0).split("/", -1))
                    .map(part -> new PathStep(
                            ByteString.fromUtf8(part.replace("~1", "/").replace("~0", "~")),
                            part.matches("0|[1-9]\\d{0,8}")
                                    ? Integer.valueOf(part)
                                    : part.equals("-") ? Integer.valueOf(Integer.MAX_VALUE) : null))
                    .toList());
        }
        if (!path.startsWith("$")) {
            return new JsonPath(path.isEmpty() ? List.of() : List.of(new PathStep(ByteString.fromUtf8(path), null)));
        }
        List<PathStep> steps = new ArrayList<>();
        int end = 0;
        for (Matcher step = STEP.matcher(path.substring(1)); step.find(); end = step.end()) {
            steps.add(parseStep(step));
        }
        if (end != path.length() - 1) {
            throw SheafException.data("cannot read the JSON path '" + path + "'");
        }
        return new JsonPath(steps);
    }

    /** The path to one key of an object. */
    static String formatKeyPath(String key) {
        return "$.\"" + key.replace("\\", "\\\\").replace("\"", "\\\"") + "\"";
    }

    /** The JSON pointer to one key, which also selects an element if it is an index. */
    static String formatPointer(String key) {
        return "/" + key.replace("~", "~0").replace("/", "~1");
    }

    private static PathStep parseStep(Matcher step) {
        if (step.group().matches("\\.(\\*\\*|\\.\\*?)?")) {
            return new PathStep(null, null, PathStep.RECURSIVE);
        }
        if (step.group().equals(".*") || step.group().equals("[*]")) {
            return new PathStep(null, null, step.group().equals(".*") ? '{' : '[');
        }
        if (step.group(3) instanceof String index) {
            // [#] is the index after the last element.
            return createIndexStep(
                    index.equals("#") || step.group().equals("[#-0]") ? Long.MAX_VALUE : Long.parseLong(index));
        }
        String key = step.group(1) == null ? step.group(2) : step.group(1).replaceAll("\\\\([\"\\\\])", "$1");
        return new PathStep(ByteString.fromUtf8(key), null);
    }

    private static PathStep createIndexStep(long index) {
        return new PathStep(null, Math.clamp(index, Integer.MIN_VALUE / 2, Integer.MAX_VALUE));
    }

    /** Returns the path in argument 1 of a row, which must have no wildcard. A constant is parsed once. */
    static Function<RowCursor, JsonPath> createReader(Expr argument, String functionName) {
        Function<Object, JsonPath> parser = text -> {
            JsonPath path = of(text);
            if (path.hasWildcard() || path.steps.size() > MAX_STEP_COUNT) {
                throw SheafException.data("the path of " + functionName + " must have no wildcard, and at most "
                        + MAX_STEP_COUNT + " steps");
            }
            return path;
        };
        if (argument instanceof Expr.Literal(var _, ByteString text)) {
            JsonPath path = parser.apply(text);
            return _ -> path;
        }
        return row -> parser.apply(row.getString(1));
    }

    /** The node at the first {@code stepCount} steps, or {@link JsonTape#NOT_FOUND}. */
    int findNode(JsonTape tape, int stepCount, RowCursor row) {
        int node = 0;
        for (int i = 0; i < stepCount && node != JsonTape.NOT_FOUND; i++) {
            node = steps.get(i).findChild(tape, node, row);
        }
        return node;
    }

    boolean isRecursive() {
        return steps.stream().anyMatch(step -> step.wildcard == PathStep.RECURSIVE);
    }

    /** Adds every match to the row's list. A recursive wildcard visits values breadth first. */
    void collectMatches(JsonTape tape, RowCursor row) {
        List<Integer> nodes = List.of(0);
        for (int depth = 0; depth < steps.size(); depth++) {
            List<Integer> matches = new ArrayList<>();
            for (int node : nodes) {
                addMatches(tape, node, depth, matches, row);
            }
            nodes = matches;
        }
        nodes.forEach(node -> tape.addText(node, row));
    }

    private void addMatches(JsonTape tape, int node, int depth, List<Integer> matches, RowCursor row) {
        PathStep step = steps.get(depth);
        if (step.wildcard == PathStep.RECURSIVE) {
            if (depth + 1 < steps.size()) {
                matches.add(node);
            }
            int next = matches.size();
            addValues(tape, node, matches);
            while (next < matches.size()) {
                addValues(tape, matches.get(next++), matches);
            }
        } else if (step.wildcard == (tape.isObject(node) ? '{' : '[')) {
            addValues(tape, node, matches);
        } else if (step.findChild(tape, node, row) != JsonTape.NOT_FOUND) {
            matches.add(step.findChild(tape, node, row));
        }
    }

    private static void addValues(JsonTape tape, int node, List<Integer> matches) {
        QueryScope.checkCancelledAt(matches.size());
        QueryScope.checkHeapAllocation(32L * matches.size(), "the matches of a JSON path");
        for (int value = tape.getFirstValue(node); value < tape.getEnd(node); value = tape.getNextValue(node, value)) {
            matches.add(value);
        }
    }

    boolean hasWildcard() {
        return steps.stream().anyMatch(step -> step.wildcard != 0);
    }

    /** Adds the matches below {@code node} of the steps from {@code depth} to the row's list. No step may be recursive. */
    void addWildcardMatches(JsonTape tape, int node, int depth, RowCursor row) {
        if (depth == steps.size()) {
            tape.addText(node, row);
        } else if (steps.get(depth).wildcard == tape.getFirstByte(node)) {
            for (int value = tape.getFirstValue(node);
                    value < tape.getEnd(node);
                    value = tape.getNextValue(node, value)) {
                addWildcardMatches(tape, value, depth + 1, row);
            }
        } else {
            int child = steps.get(depth).findChild(tape, node, row);
            if (child != JsonTape.NOT_FOUND) {
                addWildcardMatches(tape, child, depth + 1, row);
            }
        }
    }
}
