package dev.transom;

/**
 * A rank's UDP traffic since it joined.
 *
 * @param datagramsSent Aeron's own included, and those that were dropped
 * @param datagramsDropped by {@link Config#loss}
 * @param retransmits how often a peer asked for data again
 * @param links how many ranks it has sent to
 * @param datagramsRejected received and dropped, as coming from a stranger or another job, or for the second time
 */
public record Statistics(
        long datagramsSent, long datagramsDropped, long retransmits, long links, long datagramsRejected) {
    Statistics plus(Statistics other) {
        return new Statistics(
                datagramsSent + other.datagramsSent,
                datagramsDropped + other.datagramsDropped,
                retransmits + other.retransmits,
                links + other.links,
                datagramsRejected + other.datagramsRejected);
    }
}
