package dev.sheaf.bytecode;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.instruction.InvokeDynamicInstruction;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compiles sources, and compares their behaviour before and after the rewrite. */
class BytecodeOptimizerTest {
    private static final String IMPORTS = "import java.util.*; import java.util.function.*;";

    @TempDir
    Path sourceDirectory;

    @TempDir
    Path classDirectory;

    private void compile(String className, String source) throws IOException {
        Path file = Files.writeString(sourceDirectory.resolve(className + ".java"), source);
        String output = classDirectory.toString();
        assertThat(ToolProvider.getSystemJavaCompiler()
                        .run(
                                null,
                                null,
                                null,
                                "-proc:none",
                                "-g",
                                "-XDstringConcat=inline",
                                "-cp",
                                output,
                                "-d",
                                output,
                                file.toString()))
                .isZero();
    }

    /** {@code statements} add their results to {@code results}. */
    private void compileFixture(String members, String statements) throws IOException {
        compile(
                "Fixture",
                IMPORTS + "public class Fixture implements Supplier<List<Object>> {" + members
                        + "public List<Object> get() { List<Object> results = new ArrayList<>();" + statements
                        + "return results; }}");
    }

    private URLClassLoader createLoader() throws IOException {
        return new URLClassLoader(new URL[] {classDirectory.toUri().toURL()}, null);
    }

    private void rewrite() throws IOException {
        try (URLClassLoader loader = createLoader()) {
            new BytecodeOptimizer(loader).rewriteDirectory(classDirectory);
        }
    }

    private List<?> runFixture() throws Exception {
        try (URLClassLoader loader = createLoader()) {
            return (List<?>)
                    ((Supplier<?>) loader.loadClass("Fixture").getConstructor().newInstance()).get();
        }
    }

    private Map<String, byte[]> readClasses() throws IOException {
        Map<String, byte[]> classes = new TreeMap<>();
        try (Stream<Path> files = Files.list(classDirectory)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                classes.put(file.getFileName().toString(), Files.readAllBytes(file));
            }
        }
        return classes;
    }

    private List<String> listDynamicCalls() throws IOException {
        List<String> names = new ArrayList<>();
        for (byte[] bytes : readClasses().values()) {
            ClassFile.of().parse(bytes).methods().stream()
                    .flatMap(method -> method.code().stream())
                    .flatMap(code -> code.elementStream())
                    .filter(InvokeDynamicInstruction.class::isInstance)
                    .forEach(call ->
                            names.add(((InvokeDynamicInstruction) call).name().stringValue()));
        }
        return names;
    }

    private void assertSameResults(String members, String statements) throws Exception {
        compileFixture(members, statements);
        List<?> expected = runFixture();
        rewrite();
        assertThat(expected).isNotEmpty();
        assertThat(runFixture()).isEqualTo(expected);
    }

    @Test
    void switchesAndRecordMethodsKeepTheirResults() throws Exception {
        assertSameResults("""
                record Values(boolean z, byte b, short s, char c, int i, long l, float f, double d, String text) {}
                record Empty() {}
                interface Classifier {
                    static String classify(Object value) {
                        return switch (value) {
                            case null -> "null";
                            case Values values when values.z -> "first";
                            case CharSequence _ -> "text";
                            case Values values when values.i > 0 -> "second";
                            case Values _, Empty _ -> "record";
                            default -> "other";
                        };
                    }
                }""", """
                List<Object> values = new ArrayList<>(Arrays.asList(null, "a", 1, new Empty(), new Empty()));
                for (int i = 0; i < 24; i++) {
                    int n = i % 12;
                    values.add(new Values(n == 0, (byte) (n == 1 ? -1 : 0), (short) (n == 2 ? -1 : 0), n == 3 ? 'a' : 'b',
                            n == 4 ? 1 : 0, n == 5 ? 1L << 40 : 0, n == 6 ? Float.NaN : n == 7 ? -0f : 0,
                            n == 8 ? Double.NaN : n == 9 ? -0d : 0, n == 10 ? null : "a" + n / 11));
                }
                for (Object value : values) {
                    results.add(Classifier.classify(value));
                    if (value != null) {
                        results.add(value.hashCode());
                        values.forEach(other -> results.add(value.equals(other)));
                    }
                }""");
        assertThat(listDynamicCalls()).containsOnly("toString");
    }

    @Test
    void lambdasKeepTheirCapturesAndConversions() throws Exception {
        assertSameResults("""
                private int field = 7;
                private Fixture(long value) { field = (int) value; }
                public Fixture() {}
                private long widen(long value) { return value * field; }
                interface Greeter {
                    private String getName() { return "name"; }
                    default Supplier<String> createSupplier() { return this::getName; }
                    static int parse(String text) { return text.length(); }
                }
                class Inner { Supplier<Object> read() { return () -> field; } }""", """
                long big = Long.parseLong("1099511627776"); double half = field / 14.0; char letter = "a".charAt(0);
                float single = (float) half; boolean flag = field > 0; byte small = (byte) -field; int[] array = {1, 2};
                List<Supplier<Object>> suppliers = List.of(() -> "constant", () -> big, () -> half + big + letter,
                        () -> "" + flag + single + small + array[1], () -> field, "text"::length, new Inner().read(),
                        ArrayList::new, new Greeter() {}.createSupplier()::get);
                suppliers.forEach(supplier -> results.add(supplier.get()));
                results.add(((Function<Integer, Object>) this::widen).apply(3));
                results.add(((Function<Character, Object>) this::widen).apply('a'));
                results.add(((IntFunction<Fixture>) Fixture::new).apply(5).field);
                results.add(((ToDoubleFunction<String>) Greeter::parse).applyAsDouble("abc"));
                results.add(((ToLongFunction<List<Integer>>) List::getFirst).applyAsLong(List.of(4)));
                results.add(((Predicate<Optional<Boolean>>) Optional::get).test(Optional.of(true)));
                results.add(((IntFunction<long[]>) long[]::new).apply(3).length);
                results.add(((LongBinaryOperator) (a, b) -> a * big + b).applyAsLong(2, 3));
                ((IntConsumer) results::add).accept(9);
                ((Consumer<Long>) this::widen).accept(1L);
                try {
                    ((Function<String, Object>) String::length).apply(null);
                } catch (NullPointerException e) {
                    results.add("null receiver");
                }""");
        assertThat(listDynamicCalls()).isEmpty();
    }

    @Test
    void lambdasKeepTheirIdentity() throws Exception {
        assertSameResults("""
                static LongUnaryOperator negate() { return x -> -x; }
                static LongUnaryOperator add(long value) { return x -> x + value; }
                static Runnable first() { return () -> {}; }
                static Runnable second() { return () -> {}; }""", """
                results.add(negate() == negate());
                results.add(negate().hashCode() == System.identityHashCode(negate()));
                results.add(add(1).equals(add(1)));
                results.add(first().equals(first()));
                results.add(first().equals(second()));""");
    }

    @Test
    void serializableLambdasAreKept() throws Exception {
        assertSameResults(
                "",
                "Object lambda = (Runnable & java.io.Serializable) () -> {}; results.add(lambda instanceof java.io.Serializable);");
        assertThat(listDynamicCalls()).contains("run");
    }

    @Test
    void secondRewriteChangesNothing() throws Exception {
        assertSameResults("", "List.of(1).forEach(results::add);");
        Map<String, byte[]> firstOutput = readClasses();
        rewrite();
        assertThat(readClasses()).usingRecursiveComparison().isEqualTo(firstOutput);
    }

    @Test
    void lambdaClassesOfRecompiledNestAreDeleted() throws Exception {
        assertSameResults("", "List.of(1).forEach(results::add);");
        assertThat(readClasses()).hasSize(2);
        assertSameResults("", "results.add(1);");
        assertThat(readClasses()).containsOnlyKeys("Fixture.class");
    }

    @Test
    void annotatedMethodsAndTemplateEntriesExceedTheInliningLimit() throws Exception {
        compile("NoInline", "package dev.sheaf.columnar.jit; public @interface NoInline {}");
        compile("KernelSpecializer", """
                package dev.sheaf.columnar.jit;
                public class KernelSpecializer { public static int getSpecification() { return 2; } }""");
        compile("Template", """
                class Template {
                    static final int WIDTH = dev.sheaf.columnar.jit.KernelSpecializer.getSpecification();
                    int entry() { return helper(); }
                    private int helper() { return WIDTH; }
                }""");
        assertSameResults(
                "@dev.sheaf.columnar.jit.NoInline static int annotated() { return 1; } static int plain() { return 3; }"
                        + "static long streamed() { return java.util.stream.Stream.of(1).count(); }",
                "results.add(annotated() + plain() + new Template().entry());");

        assertThat(readClasses().values().stream()
                        .flatMap(bytes -> ClassFile.of().parse(bytes).methods().stream())
                        .filter(method -> ((CodeAttribute) method.code().orElseThrow()).codeLength()
                                > NoInlineTransform.MAX_INLINE_BYTES)
                        .map(method -> method.methodName().stringValue()))
                .containsExactlyInAnyOrder("annotated", "entry", "streamed");
    }

    @Test
    void vectorLoopsAreCompiledSeparatelyAndGetEmptyCallsForAnyCount() throws Exception {
        compile("Loops", """
                package fixture.simd;
                public class Loops {
                    public static long sum(long valuesAddress, int runCount) {
                        for (int run = 0; run < runCount; run++) { valuesAddress += run; }
                        return valuesAddress;
                    }
                }""");
        compileFixture("", """
                results.add(fixture.simd.Loops.sum(5, 3));
                try {
                    var counter = fixture.simd.Loops.class.getDeclaredField("emptyCallCount$0");
                    counter.setAccessible(true);
                    results.add(counter.getInt(null));
                } catch (ReflectiveOperationException e) {
                    throw new AssertionError(e);
                }""");
        rewrite();

        assertThat(runFixture()).isEqualTo(List.of(8L, 24));
        assertThat(ClassFile.of()
                        .parse(classDirectory.resolve("fixture/simd/Loops.class"))
                        .methods())
                .filteredOn(method ->
                        ((CodeAttribute) method.code().orElseThrow()).codeLength() > NoInlineTransform.MAX_INLINE_BYTES)
                .extracting(method -> method.methodName().stringValue())
                .containsExactly("sum");
    }

    @Test
    void emptyCallsAreProportionalToRowsAndHaveNoEffect() throws Exception {
        compileFixture("""
                static int callCount;
                long sum(long valuesAddress, int from, int to) {
                    callCount++;
                    for (int row = from; row < to; row++) { valuesAddress += row; }
                    return valuesAddress;
                }
                int readEmptyCallCount() {
                    try {
                        return Fixture.class.getDeclaredField("emptyCallCount$0").getInt(null);
                    } catch (ReflectiveOperationException e) {
                        throw new AssertionError(e);
                    }
                }""", """
                results.add(sum(5, 1000, 1031));
                results.add(readEmptyCallCount());
                results.add(sum(0, 0, 4096));
                results.add(readEmptyCallCount());
                for (int batch = 0; batch < 1000; batch++) { sum(0, 0, 4096); }
                results.add(readEmptyCallCount());
                results.add(callCount);""");
        rewrite();
        assertThat(runFixture()).isEqualTo(List.of(5 + 31 * 1015L, 0, 4096 * 4095L / 2, 128, 32_768, 1002));
    }
}
