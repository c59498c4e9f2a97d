package dev.transom.transport.seal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.HexFormat;
import javax.crypto.KDF;
import javax.crypto.spec.HKDFParameterSpec;

/** Text that only the ranks of a job know, and from which all their keys are derived. Immutable. */
public final class Secret {
    private static final int RANDOM_BYTES = 32;

    private final byte[] bytes;

    public Secret(String text) {
        bytes = text.getBytes(UTF_8);
    }

    /** 256 bits that nobody can guess, in hexadecimal. */
    public static String randomText() {
        byte[] random = new byte[RANDOM_BYTES];
        new SecureRandom().nextBytes(random);
        return HexFormat.of().formatHex(random);
    }

    /** Bytes that say nothing about this secret, or about those for another {@code purpose}. */
    byte[] derive(String purpose, int length) {
        try {
            return KDF.getInstance("HKDF-SHA256")
                    .deriveData(
                            HKDFParameterSpec.ofExtract().addIKM(bytes).thenExpand(purpose.getBytes(UTF_8), length));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM cannot derive keys with HKDF-SHA256", e);
        }
    }
}
