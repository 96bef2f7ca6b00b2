package dev.sheaf.bench.firstrun;

import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Finds the methods of {@code simd} packages that have a loop and operate on vectors. */
final class VectorLoopFinder {
    private VectorLoopFinder() {}

    /** Returns {@code SimpleClassName::methodName} for each loop of the checkout at {@code projectRoot}. */
    static Set<String> findLoops(Path projectRoot) throws IOException {

        Set<String> loops = new TreeSet<>();
        for (String sourceFile : listSourceFiles(projectRoot, ".*/src/main/java/.*/simd/\\w+\\.java")) {
            String className = sourceFile.replaceFirst(".*/src/main/java/(.*)\\.java", "$1");
            try (InputStream bytes = ClassLoader.getSystemResourceAsStream(className + ".class")) {
                ClassFile.of().parse(bytes.readAllBytes()).methods().stream()
                        .filter(VectorLoopFinder::isVectorLoop)
                        .forEach(method -> loops.add(className.replaceFirst(".*/", "") + "::" + method.methodName()));
            }
        }
        return loops;
    }

    static List<String> listSourceFiles(Path projectRoot, String pathPattern) throws IOException {
        try (Stream<Path> files = Files.walk(projectRoot)) {
            return files.map(Path::toString)
                    .filter(file -> file.matches(pathPattern))
                    .toList();
        }
    }

    private static boolean isVectorLoop(MethodModel method) {
        Set<Label> precedingLabels = new HashSet<>();
        boolean hasBackwardBranch = false;
        boolean usesVectors = false;
        for (CodeElement element : method.code().map(code -> code.elementList()).orElse(List.of())) {
            switch (element) {
                case LabelTarget target -> precedingLabels.add(target.label());
                case BranchInstruction branch -> hasBackwardBranch |= precedingLabels.contains(branch.target());
                case InvokeInstruction call ->
                    usesVectors |= call.owner().asInternalName().matches("jdk/incubator/vector/\\w*Vector");
                default -> {}
            }
        }
        return hasBackwardBranch && usesVectors && !method.methodName().equalsString("<clinit>");
    }
}
