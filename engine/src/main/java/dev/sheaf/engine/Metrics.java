package dev.sheaf.engine;

import java.time.Duration;

/**
 * The progress and resource usage of a statement so far.
 *
 * @param progress the fraction of its tables' rows that it has scanned, from 0 to 1; 1 only after it has finished
 * @param rows the number of rows returned or modified
 * @param peakMemory the peak off-heap memory, in bytes
 */
public record Metrics(double progress, Duration time, long rows, long bytesRead, long peakMemory, long bytesSpilled) {}
