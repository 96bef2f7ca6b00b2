package dev.sheaf.bytecode;

import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_void;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassElement;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.Opcode;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import org.jspecify.annotations.Nullable;

/**
 * Makes HotSpot compile a loop over a batch after about one batch, and only once.
 *
 * <p>HotSpot compiles a method after 100 calls, and optimizes it after 600 more. A kernel gets thousands of rows in each
 * call, so it would instead be interpreted for 60,000 rows, and compiled twice at each tier: for on-stack replacement,
 * and for later calls. This transform adds a prologue that, for a method's first million rows, calls the method once for
 * every 32 rows, with a row count that makes it return at once. The calls are in proportion to the rows, so small inputs
 * cause no compilation, and the loop's calls stay frequent enough to be inlined.
 *
 * <p>It applies to a method that has a loop, works on off-heap memory, and has a {@link RowCountParameter}. A real call
 * never has the row count {@link Integer#MIN_VALUE}.
 */
final class EarlyCompilationTransform implements ClassTransform {
    private static final int LOG_ROWS_PER_CALL = 5;
    private static final int MAX_CALLS_PER_BATCH = 256;

    /**
     * A vector loop gets only 256 rows of a batch until it is compiled, and each of them is expensive. With more calls,
     * a method that the loop calls for every 32 rows would count as too infrequent to inline.
     */
    private static final int VECTOR_CALLS_PER_BATCH = 24;

    private static final int MAX_CALL_COUNT = 32_768;
    private static final int EMPTY_CALL_ROW_COUNT = Integer.MIN_VALUE;

    private static final ClassDesc MATH = ClassDesc.of("java.lang.Math");
    private static final MethodTypeDesc INT_BINARY = MethodTypeDesc.of(CD_int, CD_int, CD_int);

    private final ClassModel original;
    private final ClassDesc owner;
    private final boolean isInterface;
    private int counterCount;

    EarlyCompilationTransform(ClassModel original) {
        this.original = original;
        owner = original.thisClass().asSymbol();
        isInterface = original.flags().has(AccessFlag.INTERFACE);
    }

    @Override
    public void accept(ClassBuilder builder, ClassElement element) {
        if (!isInterface
                && element instanceof MethodModel method
                && !method.methodName().stringValue().startsWith("<")
                && !method.flags().has(AccessFlag.SYNCHRONIZED)
                && method.code().orElse(null) instanceof CodeModel code
                && ClassModels.hasLoop(code)
                && accessesMemory(method)
                && findRowCount(method) instanceof RowCountParameter rowCount) {
            String counter = "emptyCallCount$" + counterCount++;
            builder.withField(counter, CD_int, ClassFile.ACC_PRIVATE | ClassFile.ACC_STATIC | ClassFile.ACC_SYNTHETIC);
            builder.transformMethod(method, MethodTransform.transformingCode(new CodeTransform() {
                @Override
                public void atStart(CodeBuilder prologue) {
                    emitPrologue(method, rowCount, counter, prologue);
                }

                @Override
                public void accept(CodeBuilder body, CodeElement instruction) {
                    body.with(instruction);
                }
            }));
        } else {
            builder.with(element);
        }
    }

    private @Nullable RowCountParameter findRowCount(MethodModel method) {
        return RowCountParameter.findInVectorLoop(original, method) instanceof RowCountParameter count
                ? count
                : RowCountParameter.find(method);
    }

    private static boolean accessesMemory(MethodModel method) {
        return method.code().orElseThrow().findAttribute(Attributes.localVariableTable()).stream()
                        .flatMap(table -> table.localVariables().stream())
                        .anyMatch(variable -> variable.name().stringValue().endsWith("ddress"))
                || method.code()
                        .orElseThrow()
                        .elementStream()
                        .anyMatch(element -> element instanceof InvokeInstruction call
                                && call.owner().name().equalsString("dev/sheaf/columnar/memory/Memory"));
    }

    private void emitPrologue(MethodModel method, RowCountParameter rowCount, String counter, CodeBuilder code) {
        int countSlot = rowCount.slot();
        MethodTypeDesc type = method.methodTypeSymbol();
        code.iload(countSlot).loadConstant(EMPTY_CALL_ROW_COUNT).ifThen(Opcode.IF_ICMPEQ, then -> {
            TypeConversions.emitDefaultValue(type.returnType(), then);
            then.return_(TypeKind.from(type.returnType()));
        });
        // The only branch is the loop's test, so the end of the empty calls does not deoptimize the method.
        int remainingSlot = code.allocateLocal(TypeKind.INT);
        if (RowCountParameter.findInVectorLoop(original, method) != null) {
            code.loadConstant(VECTOR_CALLS_PER_BATCH);
        } else {
            rowCount.emitLoad(code);
            code.loadConstant(LOG_ROWS_PER_CALL)
                    .ishr()
                    .loadConstant(MAX_CALLS_PER_BATCH)
                    .invokestatic(MATH, "min", INT_BINARY);
        }
        code.loadConstant(MAX_CALL_COUNT)
                .getstatic(owner, counter, CD_int)
                .isub()
                .invokestatic(MATH, "min", INT_BINARY);
        code.istore(remainingSlot);
        Label test = code.newBoundLabel();
        code.iload(remainingSlot).ifThen(Opcode.IFGT, then -> {
            then.getstatic(owner, counter, CD_int).iconst_1().iadd().putstatic(owner, counter, CD_int);
            boolean isStatic = method.flags().has(AccessFlag.STATIC);
            if (!isStatic) {
                then.aload(0);
            }
            for (int i = 0; i < type.parameterCount(); i++) {
                if (code.parameterSlot(i) == countSlot) {
                    then.loadConstant(EMPTY_CALL_ROW_COUNT);
                } else {
                    TypeConversions.emitDefaultValue(type.parameterType(i), then);
                }
            }
            then.invoke(
                    isStatic ? Opcode.INVOKESTATIC : Opcode.INVOKESPECIAL,
                    owner,
                    method.methodName().stringValue(),
                    type,
                    false);
            TypeConversions.emitConversion(type.returnType(), type.returnType(), CD_void, then);
            then.iinc(remainingSlot, -1).goto_(test);
        });
    }
}
