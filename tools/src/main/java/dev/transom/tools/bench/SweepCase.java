package dev.transom.tools.bench;

/**
 * One row of the sweep.
 *
 * @param operations how many one step makes
 * @param collective whether every rank takes the steps, and not rank 0 alone
 * @param check takes one more step on known memory, and throws if the result is wrong
 */
record SweepCase(String name, long bytes, int operations, boolean collective, Runnable step, Runnable check) {
    String label() {
        return name + "/" + bytes;
    }
}
