package dev.sheaf.spark.shim;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassHierarchyResolver;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Defines a subclass of a Spark class on a release whose constructor lacks the last {@code boolean} parameter. No source
 * can do that: a superclass constructor cannot be called reflectively, and only one release is on the compiler's class path.
 */
final class SuperConstructorAdapter {
    private SuperConstructorAdapter() {}

    /** @param simpleName the binary name of the class within the package of {@code lookup} */
    static void defineClass(MethodHandles.Lookup lookup, String simpleName) {
        ClassLoader loader = lookup.lookupClass().getClassLoader();
        ClassFile classFile = ClassFile.of(
                ClassFile.ClassHierarchyResolverOption.of(ClassHierarchyResolver.ofResourceParsing(loader)));
        try (InputStream stream = lookup.lookupClass().getResourceAsStream(simpleName + ".class")) {
            ClassModel model = classFile.parse(Objects.requireNonNull(stream).readAllBytes());
            String superclassName = model.superclass().orElseThrow().asInternalName();
            Class<?> superclass = loader.loadClass(superclassName.replace('/', '.'));
            lookup.defineClass(classFile.transformClass(
                    model, ClassTransform.transformingMethodBodies((code, element) -> {
                        if (element instanceof InvokeInstruction call
                                && call.name().equalsString(ConstantDescs.INIT_NAME)
                                && call.owner().asInternalName().equals(superclassName)
                                && !hasConstructor(superclass, call.typeSymbol().parameterCount())) {
                            callWithoutLastFlag(code, call);
                        } else {
                            code.with(element);
                        }
                    })));
        } catch (IOException | ReflectiveOperationException e) {
            throw new IllegalStateException("cannot adapt " + simpleName + " to this Spark release", e);
        }
    }

    private static boolean hasConstructor(Class<?> type, int parameterCount) {
        return Stream.of(type.getConstructors())
                .anyMatch(constructor -> constructor.getParameterCount() == parameterCount);
    }

    /** Moves the arguments after the flag to local variables, pops the flag, and pushes them again. */
    private static void callWithoutLastFlag(CodeBuilder code, InvokeInstruction call) {
        MethodTypeDesc type = call.typeSymbol();
        int flagIndex = type.parameterList().lastIndexOf(ConstantDescs.CD_boolean);
        int[] slots = new int[type.parameterCount()];
        for (int index = slots.length - 1; index > flagIndex; index--) {
            TypeKind kind = TypeKind.from(type.parameterType(index));
            slots[index] = code.allocateLocal(kind);
            code.storeLocal(kind, slots[index]);
        }
        code.pop();
        for (int index = flagIndex + 1; index < slots.length; index++) {
            code.loadLocal(TypeKind.from(type.parameterType(index)), slots[index]);
        }
        code.invokespecial(
                call.owner().asSymbol(), ConstantDescs.INIT_NAME, type.dropParameterTypes(flagIndex, flagIndex + 1));
    }
}
