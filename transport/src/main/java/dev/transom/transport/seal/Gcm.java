package dev.transom.transport.seal;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * AES-256-GCM for the numbered messages of one sender to one receiver. Not thread-safe.
 *
 * <p>The number is the nonce, so a sender must never use one twice, and no two senders may have the same purpose.
 */
public final class Gcm {
    public static final int TAG_BYTES = 16;

    /** A key serves 2^22 messages. For datagrams that is at most 2^38 bytes, within the limit that TLS 1.3 sets. */
    static final int MESSAGES_PER_KEY_LOG2 = 22;

    private static final int KEY_BYTES = 32;
    private static final int NONCE_BYTES = 12;

    private final Secret secret;
    private final String purpose;
    private final Cipher cipher;
    private final ByteBuffer nonce = ByteBuffer.allocate(NONCE_BYTES);

    private @Nullable SecretKey key;
    private long generation;

    public Gcm(Secret secret, String purpose) {
        this.secret = secret;
        this.purpose = purpose;
        try {
            cipher = Cipher.getInstance("AES/GCM/NoPadding");
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM has no AES-GCM", e);
        }
    }

    /** Returns the length of the result, which is {@link #TAG_BYTES} more. */
    public int encrypt(long number, byte[] plain, int length, byte[] sealed) {
        return run(Cipher.ENCRYPT_MODE, number, plain, length, sealed);
    }

    /** Returns the length of the result, or -1 unless the sender made exactly these bytes under this number. */
    public int decrypt(long number, byte[] sealed, int length, byte[] plain) {
        return length < TAG_BYTES ? -1 : run(Cipher.DECRYPT_MODE, number, sealed, length, plain);
    }

    private int run(int mode, long number, byte[] input, int length, byte[] output) {
        if (key == null || generation != number >>> MESSAGES_PER_KEY_LOG2) {
            generation = number >>> MESSAGES_PER_KEY_LOG2;
            key = new SecretKeySpec(secret.derive(purpose + ", key " + generation, KEY_BYTES), "AES");
        }
        nonce.putLong(NONCE_BYTES - Long.BYTES, number);
        try {
            cipher.init(mode, key, new GCMParameterSpec(TAG_BYTES * Byte.SIZE, nonce.array()));
            return cipher.doFinal(input, 0, length, output, 0);
        } catch (AEADBadTagException forged) {
            return -1;
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("AES-GCM failed", e);
        }
    }
}
