package dev.sheaf.bytecode;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassElement;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeModel;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Instruction;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.instruction.InvokeInstruction;
import java.util.regex.Pattern;

/**
 * Appends unreachable code to a method until it exceeds the JIT's inlining limit. It applies to:
 *
 * <ul>
 *   <li>methods with the annotation {@code NoInline};
 *   <li>the entry methods of kernel templates: a hot caller would otherwise inline a new specialization before it has a
 *       profile, and the calls in its loop would not be inlined;
 *   <li>vector loops, which C2 would otherwise compile again within each lambda that calls them;
 *   <li>methods that use a stream, a sort or a regular expression;
 *   <li>methods that run at most once for each batch, unless they are short. Inlining them gains nothing, and C2 would
 *       compile each again for every caller, while kernels wait.
 * </ul>
 */
final class NoInlineTransform implements ClassTransform {
    /** HotSpot's {@code FreqInlineSize}, in bytes of code. */
    static final int MAX_INLINE_BYTES = 325;

    private static final int MAX_SHORT_INSTRUCTION_COUNT = 25;
    private static final Pattern PLANNING_CLASS = Pattern.compile(
            "dev/sheaf/((planner|sql|columnar/statistics|parquet/pruning)/|expression/Expr|connector/(Pruning|Scan)).*");

    /** These take far longer than a call, and C2 inlines thousands of bytes of code for each. */
    private static final Pattern EXPENSIVE_METHOD =
            Pattern.compile("java/util/stream/.*|java/.*\\.(sort|split|matches|removeIf)");

    /** A method that is called for each row takes addresses or a {@code Column.Flat} instead. */
    private static final Pattern BATCH_SIGNATURE = Pattern.compile(".*(columnar/(Batch|Column)|/EvaluationContext);.*");

    private final ClassModel original;
    private final boolean isTemplate;
    private final boolean isPlanningClass;

    NoInlineTransform(ClassModel original) {
        this.original = original;
        isTemplate = ClassModels.isTemplate(original);
        isPlanningClass =
                PLANNING_CLASS.matcher(original.thisClass().asInternalName()).matches();
    }

    @Override
    public void accept(ClassBuilder builder, ClassElement element) {
        if (element instanceof MethodModel method
                && method.code().orElse(null) instanceof CodeModel body
                && needsPadding(method, body)) {
            builder.transformMethod(method, MethodTransform.transformingCode(CodeTransform.endHandler(code -> {
                for (int i = 0; i < MAX_INLINE_BYTES; i++) {
                    code.nop();
                }
                code.athrow();
            })));
        } else {
            builder.with(element);
        }
    }

    private boolean needsPadding(MethodModel method, CodeModel code) {
        if (ClassModels.findAnnotation(method, "NoInline").isPresent()
                || RowCountParameter.findInVectorLoop(original, method) != null
                || (isTemplate && ClassModels.isTemplateEntry(method))) {
            return true;
        }
        if (method.methodName().stringValue().startsWith("<")) {
            return false;
        }
        return hasExpensiveCall(code)
                || ((isPlanningClass
                                || BATCH_SIGNATURE
                                        .matcher(method.methodType().stringValue())
                                        .matches())
                        && code.elementStream()
                                        .filter(Instruction.class::isInstance)
                                        .count()
                                > MAX_SHORT_INSTRUCTION_COUNT);
    }

    private static boolean hasExpensiveCall(CodeModel code) {
        return code.elementStream()
                .anyMatch(element -> element instanceof InvokeInstruction call
                        && EXPENSIVE_METHOD
                                .matcher(call.owner().asInternalName() + "."
                                        + call.name().stringValue())
                                .matches());
    }
}
