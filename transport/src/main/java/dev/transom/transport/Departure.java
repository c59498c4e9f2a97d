package dev.transom.transport;

/**
 * A rank's end. One that has left goes on serving until all have; one that has failed does nothing more.
 *
 * @param reason what follows "rank N" in a message
 * @param noticedNs when this rank learnt of it
 */
public record Departure(int rank, boolean failed, String reason, long noticedNs) {
    public String describe() {
        return "rank " + rank + " " + reason;
    }
}
