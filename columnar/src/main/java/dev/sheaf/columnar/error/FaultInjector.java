package dev.sheaf.columnar.error;

import java.util.concurrent.atomic.AtomicLong;

/** Lets a test make the nth allocation, read or spill write of the process fail. Outside tests it compiles to nothing. */
public enum FaultInjector {
    ALLOCATION,
    READ,
    SPILL_WRITE;

    private static final boolean ENABLED = Boolean.getBoolean("sheaf.checkMemory");

    @SuppressWarnings("ImmutableEnumChecker")
    private final AtomicLong countdown = new AtomicLong();

    /** Makes operation number {@code operationNumber}, counted from now, fail. 0 disables the fault. */
    public void failAt(long operationNumber) {
        countdown.set(operationNumber);
    }

    /** Counts one operation and returns whether it must fail. */
    public boolean shouldFail() {
        return ENABLED && countdown.decrementAndGet() == 0;
    }
}
