package dev.sheaf.columnar.jit;

/**
 * Selects the cheaper of a default and an alternative implementation by measured cost. The costlier one is resampled
 * once every {@code 2^(abs(score) + 1)} calls. Each such sample changes the score by one, so a process pause has little
 * effect. Updates are not synchronized: a lost update only loses a sample.
 */
public final class AdaptiveChoice {
    private static final int MAX_SCORE = 5;

    /**
     * The alternative's wins minus its losses. It starts negative, so that a short-lived process never tries the
     * alternative.
     */
    private int score = -MAX_SCORE;

    private int callCount;
    private double preferredCost = Double.NaN;

    public boolean shouldUseAlternative() {
        return (score > 0) != ((++callCount & ((2 << Math.abs(score)) - 1)) == 0);
    }

    public void recordCost(boolean usedAlternative, double cost) {
        if (usedAlternative == (score > 0)) {
            preferredCost = cost;
        } else {
            score = Math.clamp(score + ((cost < preferredCost) == usedAlternative ? 1L : -1L), -MAX_SCORE, MAX_SCORE);
        }
    }
}
