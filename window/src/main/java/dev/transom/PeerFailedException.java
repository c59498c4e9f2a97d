package dev.transom;

/** A rank that was needed has died, thrown or left. A write that failed this way may or may not have been applied. */
public class PeerFailedException extends TransomException {
    private static final long serialVersionUID = 1;

    private final int rank;

    /** A failure of {@code rank}, which {@code message} explains. */
    public PeerFailedException(int rank, String message) {
        super(message);
        this.rank = rank;
    }

    /** The rank that is gone, as the world communicator numbers it. Of several, the one that failed first. */
    public int rank() {
        return rank;
    }
}
