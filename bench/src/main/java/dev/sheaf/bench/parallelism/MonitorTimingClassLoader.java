package dev.sheaf.bench.parallelism;

import dev.sheaf.engine.jdbc.SheafDriver;
import java.io.IOException;
import java.io.InputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.MethodModel;
import java.lang.classfile.MethodTransform;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.MonitorInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.AccessFlag;
import java.sql.Driver;

/** Loads a copy of the engine in which each synchronized method and block reports to {@link MonitorTimer}. */
final class MonitorTimingClassLoader extends ClassLoader {
    private static final ClassDesc TIMER = ClassDesc.of(MonitorTimer.class.getName());

    private MonitorTimingClassLoader() {
        super(MonitorTimingClassLoader.class.getClassLoader());
    }

    /** Returns the JDBC driver of a new copy. */
    static Driver createDriver() throws ReflectiveOperationException {
        return Class.forName(SheafDriver.class.getName(), true, new MonitorTimingClassLoader())
                .asSubclass(Driver.class)
                .getConstructor()
                .newInstance();
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (!name.startsWith("dev.sheaf.") || name.startsWith("dev.sheaf.bench.")) {
            return super.loadClass(name, resolve);
        }
        synchronized (getClassLoadingLock(name)) {
            Class<?> loadedClass = findLoadedClass(name);
            return loadedClass != null ? loadedClass : findClass(name);
        }
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        try (InputStream input = getResourceAsStream(name.replace('.', '/') + ".class")) {
            if (input == null) {
                throw new ClassNotFoundException(name);
            }
            byte[] bytes = instrumentClass(ClassFile.of().parse(input.readAllBytes()));
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    private static byte[] instrumentClass(ClassModel model) {
        String className = model.thisClass().asSymbol().displayName();
        ClassTransform transform = (builder, element) -> {
            if (element instanceof MethodModel method && usesMonitor(method)) {
                builder.transformMethod(
                        method,
                        MethodTransform.transformingCode(
                                new MonitorTransform(className, method.flags().has(AccessFlag.SYNCHRONIZED))));
            } else {
                builder.with(element);
            }
        };
        return ClassFile.of().transformClass(model, transform);
    }

    private static boolean usesMonitor(MethodModel method) {
        return method.flags().has(AccessFlag.SYNCHRONIZED)
                || method.code().stream()
                        .flatMap(code -> code.elementStream())
                        .anyMatch(element -> element instanceof MonitorInstruction || isWait(element));
    }

    private static boolean isWait(CodeElement element) {
        return element instanceof InvokeInstruction call && call.name().equalsString("wait");
    }

    /** A call precedes each monitor instruction, as the JIT rejects one that could throw while no handler covers the monitor. */
    private record MonitorTransform(String className, boolean isSynchronized) implements CodeTransform {
        @Override
        public void atStart(CodeBuilder code) {
            if (isSynchronized) {
                emitEntry(code);
            }
        }

        @Override
        public void accept(CodeBuilder code, CodeElement element) {
            if (element instanceof MonitorInstruction instruction && instruction.opcode() == Opcode.MONITORENTER) {
                emitEntry(code);
            } else if (element instanceof MonitorInstruction
                    || (isSynchronized && element instanceof ReturnInstruction)) {
                code.invokestatic(TIMER, "recordExit", ConstantDescs.MTD_void);
            } else if (isWait(element)) {
                code.invokestatic(TIMER, "recordWaitStart", ConstantDescs.MTD_void)
                        .with(element)
                        .invokestatic(TIMER, "recordWaitEnd", ConstantDescs.MTD_void);
                return;
            }
            code.with(element);
        }

        private void emitEntry(CodeBuilder code) {
            code.loadConstant(className)
                    .invokestatic(
                            TIMER, "recordEntry", MethodTypeDesc.of(ConstantDescs.CD_void, ConstantDescs.CD_String));
        }
    }
}
