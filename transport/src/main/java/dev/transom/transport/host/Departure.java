package dev.transom.transport.host;

/**
 * A rank's end. One that has left goes on serving until all have; one that has failed does nothing more.
 *
 * @param culprit the rank whose failure led to this one, or else {@code rank}
 * @param reason what follows "rank N" in a message
 * @param noticedNs when this host learnt of it
 */
public record Departure(int rank, int culprit, boolean failed, String reason, long noticedNs) {
    public static final int MAX_REASON_BYTES = 1000;

    public static Departure leaving(int rank, long nowNs) {
        return new Departure(rank, rank, false, "has left the job", nowNs);
    }

    public String describe() {
        return "rank " + rank + " " + reason;
    }
}
