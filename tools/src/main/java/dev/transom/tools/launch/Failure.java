package dev.transom.tools.launch;

/**
 * Why a job failed, as the user is told.
 *
 * @param status what the launcher exits with; never 0
 * @param blamedRank the rank whose loss caused this failure, or {@link FailureReport#NOBODY}
 */
record Failure(String message, int status, int blamedRank) {
    Failure(String message, int status) {
        this(message, status, FailureReport.NOBODY);
    }
}
