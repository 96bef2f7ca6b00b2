package dev.sheaf.bytecode;

import java.lang.classfile.Annotation;
import java.lang.classfile.AttributedElement;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.StreamSupport;

/** Recognizes the declarations of {@code dev.sheaf.columnar.jit} in class files. */
final class ClassModels {
    static final String JIT_PACKAGE = "dev.sheaf.columnar.jit";

    private static final ClassDesc SPECIALIZER = ClassDesc.of(JIT_PACKAGE, "KernelSpecializer");

    private ClassModels() {}

    static Optional<Annotation> findAnnotation(AttributedElement element, String simpleName) {
        return element.findAttribute(Attributes.runtimeInvisibleAnnotations()).stream()
                .flatMap(attribute -> attribute.annotations().stream())
                .filter(annotation -> annotation.classSymbol().equals(ClassDesc.of(JIT_PACKAGE, simpleName)))
                .findFirst();
    }

    static boolean isGetSpecification(MemberRefEntry member) {
        return member.name().equalsString("getSpecification") && member.owner().matches(SPECIALIZER);
    }

    static boolean isTemplate(ClassModel model) {
        return StreamSupport.stream(model.constantPool().spliterator(), false)
                .anyMatch(entry -> entry instanceof MemberRefEntry member && isGetSpecification(member));
    }

    /** Whether other classes call {@code method}, which belongs to a template. */
    static boolean isTemplateEntry(MethodModel method) {
        return (method.flags().flagsMask() & (ClassFile.ACC_PRIVATE | ClassFile.ACC_STATIC)) == 0
                && !method.methodName().equalsString(ConstantDescs.INIT_NAME);
    }

    static boolean hasLoop(CodeModel code) {
        Set<Label> earlierLabels = new HashSet<>();
        for (CodeElement element : code) {
            if (element instanceof LabelTarget target) {
                earlierLabels.add(target.label());
            } else if (element instanceof BranchInstruction branch && earlierLabels.contains(branch.target())) {
                return true;
            }
        }
        return false;
    }
}
