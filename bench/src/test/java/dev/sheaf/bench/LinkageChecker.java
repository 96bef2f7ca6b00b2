package dev.sheaf.bench;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;
import java.lang.reflect.AccessFlag;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds the symbolic references of class files that would not resolve on a class path, without loading any class. */
final class LinkageChecker {
    private final ClassLoader classPath;
    private final Map<String, Optional<ClassModel>> modelsByName = new HashMap<>();

    LinkageChecker(ClassLoader classPath) {
        this.classPath = classPath;
    }

    /** Returns the missing classes and members that {@code className} refers to, and the abstract methods that it lacks. */
    Set<String> findUnresolvedReferences(String className) {
        ClassModel model = findModel(className).orElseThrow();
        Set<String> unresolved = new TreeSet<>();
        for (PoolEntry entry : model.constantPool()) {
            if (entry instanceof ClassEntry type
                    && !isArray(type)
                    && findModel(type.asInternalName()).isEmpty()) {
                unresolved.add(type.asInternalName());
            } else if (entry instanceof MemberRefEntry member && !isArray(member.owner()) && !isDeclared(member)) {
                unresolved.add(member.owner().asInternalName() + "." + member.name() + member.type());
            }
        }
        if (!model.flags().has(AccessFlag.ABSTRACT)) {
            Set<String> abstractMethods = new HashSet<>();
            Set<String> concreteMethods = new HashSet<>();
            listSupertypes(className).stream()
                    .flatMap(type -> type.methods().stream())
                    .forEach(method -> (method.flags().has(AccessFlag.ABSTRACT) ? abstractMethods : concreteMethods)
                            .add("abstract " + method.methodName() + method.methodType()));
            abstractMethods.removeAll(concreteMethods);
            unresolved.addAll(abstractMethods);
        }
        return unresolved;
    }

    private static boolean isArray(ClassEntry type) {
        return type.asInternalName().startsWith("[");
    }

    private boolean isDeclared(MemberRefEntry member) {
        String owner = member.owner().asInternalName();
        String signature = member.name().stringValue() + member.type();
        // The methods of a handle are signature polymorphic.
        return owner.startsWith("java/lang/invoke/")
                || listSupertypes(owner).stream()
                        .limit(member.name().equalsString("<init>") ? 1 : Long.MAX_VALUE)
                        .flatMap(type -> Stream.concat(
                                type.methods().stream()
                                        .map(method -> method.methodName().stringValue() + method.methodType()),
                                type.fields().stream()
                                        .map(field -> field.fieldName().stringValue() + field.fieldType())))
                        .anyMatch(signature::equals);
    }

    /** The first is the class itself. */
    private List<ClassModel> listSupertypes(String className) {
        return findModel(className).stream()
                .flatMap(model -> Stream.concat(
                        Stream.of(model),
                        Stream.concat(model.superclass().stream(), model.interfaces().stream())
                                .flatMap(parent -> listSupertypes(parent.asInternalName()).stream())))
                .distinct()
                .toList();
    }

    private Optional<ClassModel> findModel(String className) {
        return modelsByName.computeIfAbsent(className, _ -> {
            try (InputStream stream = classPath.getResourceAsStream(className + ".class")) {
                return stream == null
                        ? Optional.empty()
                        : Optional.of(ClassFile.of().parse(stream.readAllBytes()));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }
}
