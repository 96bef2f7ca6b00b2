package dev.sheaf.bytecode;

import static java.lang.constant.ConstantDescs.CD_int;

import java.lang.classfile.Attributes;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.LocalVariableInfo;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The {@code int} parameters from which a kernel's number of rows follows: {@code rowCount}, {@code count} or
 * {@code selectedCount}, or else {@code to}, less {@code from} if there is one. They only guide the JIT.
 *
 * @param fromSlot -1 if there is none
 */
record RowCountParameter(int slot, int fromSlot) {
    private static final Pattern COUNT_NAME = Pattern.compile("count|(row|selected|value|key|state|word)Count");
    private static final Pattern ANY_COUNT_NAME = Pattern.compile("count|.*Count");
    private static final Pattern FROM_NAME = Pattern.compile("from");
    private static final Pattern TO_NAME = Pattern.compile("to");

    /** Returns null if {@code method} has no such parameter, or was compiled without the names of its variables. */
    static @Nullable RowCountParameter find(MethodModel method) {
        int toSlot = findSlot(method, TO_NAME);
        if (toSlot >= 0) {
            return new RowCountParameter(toSlot, findSlot(method, FROM_NAME));
        }
        int countSlot = findSlot(method, COUNT_NAME);
        return countSlot >= 0 ? new RowCountParameter(countSlot, -1) : null;
    }

    /**
     * Returns the count of rows, words or bytes of a loop in a {@code simd} package, or null for any other method.
     *
     * @param original the class of {@code method}, before any transform
     */
    static @Nullable RowCountParameter findInVectorLoop(ClassModel original, MethodModel method) {
        if (!original.thisClass().asInternalName().contains("/simd/")) {
            return null;
        }
        return original.methods().stream()
                .filter(candidate ->
                        candidate.methodName().equalsString(method.methodName().stringValue())
                                && candidate.methodTypeSymbol().equals(method.methodTypeSymbol())
                                && candidate.code().filter(ClassModels::hasLoop).isPresent())
                .map(loop -> findSlot(loop, ANY_COUNT_NAME))
                .filter(slot -> slot >= 0)
                .map(slot -> new RowCountParameter(slot, -1))
                .findAny()
                .orElse(null);
    }

    private static int findSlot(MethodModel method, Pattern name) {
        return method.code().flatMap(code -> code.findAttribute(Attributes.localVariableTable())).stream()
                .flatMap(table -> table.localVariables().stream())
                .filter(variable -> variable.startPc() == 0
                        && variable.typeSymbol().equals(CD_int)
                        && name.matcher(variable.name().stringValue()).matches())
                .mapToInt(LocalVariableInfo::slot)
                .max()
                .orElse(-1);
    }

    void emitLoad(CodeBuilder code) {
        code.iload(slot);
        if (fromSlot >= 0) {
            code.iload(fromSlot).isub();
        }
    }
}
