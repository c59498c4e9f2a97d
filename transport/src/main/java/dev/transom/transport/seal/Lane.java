package dev.transom.transport.seal;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** One end of one flow of datagrams between two ranks: its key or its token, and its count. Not thread-safe. */
final class Lane {
    /** Null if the job does not encrypt. */
    final @Nullable Gcm cipher;

    /** Stands in for the cipher's tag if there is no cipher. */
    final long token;

    final ReplayWindow received = new ReplayWindow();

    private long sent;

    Lane(Secret secret, String purpose, boolean encrypts) {
        cipher = encrypts ? new Gcm(secret, purpose) : null;
        token = encrypts
                ? 0
                : ByteBuffer.wrap(secret.derive(purpose + ", token", Long.BYTES))
                        .getLong();
    }

    /** Every attempt to send takes a new number, retransmissions too. */
    long nextNumber() {
        sent = Math.incrementExact(sent);
        return sent - 1;
    }
}
