package dev.transom.transport.join;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.transom.transport.TransportException;
import dev.transom.transport.seal.Secret;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** Finds a job's secret. No message holds any part of it. */
public final class Secrets {
    public static final String VARIABLE = "TRANSOM_SECRET";

    private static final String FILE_NAME = "secret";
    private static final int MIN_LENGTH = 16;
    private static final int MAX_FILE_BYTES = 4096;

    /** A secret, and where it came from, for messages. */
    record Found(Secret secret, String source) {}

    private Secrets() {}

    /** From the file that the settings name, or else the variable, or else the user's own, made on first use. */
    static Found find(ClusterSettings settings) throws IOException {
        if (System.getProperty("transom.secret") != null) {
            throw new TransportException("transom.secret is no setting, because every user can read a command line."
                    + " Set the variable " + VARIABLE + ", or transom.secret.file");
        }
        Path file = settings.secretFile();
        if (file == null) {
            String text = System.getenv().getOrDefault(VARIABLE, "");
            if (!text.isBlank()) {
                return new Found(new Secret(checked(text, VARIABLE)), VARIABLE);
            }
            file = ensureIn(PrivateFiles.directory(settings.meetingDirectory()));
        }
        return new Found(new Secret(read(file)), file.toString());
    }

    /** Returns the file with the secret of {@code directory}. Of several processes that make it at once, one wins. */
    static Path ensureIn(Path directory) throws IOException {
        Path file = fileIn(directory);
        if (Files.notExists(file)) {
            try {
                PrivateFiles.create(file, (Secret.randomText() + "\n").getBytes(UTF_8));
            } catch (FileAlreadyExistsException madeByAnotherRank) {
                return file;
            }
        }
        return file;
    }

    static Path fileIn(Path directory) {
        return directory.resolve(FILE_NAME);
    }

    static String read(Path file) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new TransportException("there is no file " + file.toAbsolutePath() + " to read the secret from");
        }
        if (!PosixFilePermissions.toString(Files.getPosixFilePermissions(file)).endsWith("------")) {
            throw new TransportException("other users have access to the secret in " + file + ". Run chmod 600 on it");
        }
        if (Files.size(file) > MAX_FILE_BYTES) {
            throw new TransportException(file + " has over " + MAX_FILE_BYTES + " bytes, too many for a secret");
        }
        try {
            return checked(Files.readString(file), file.toString());
        } catch (CharacterCodingException e) {
            throw new TransportException(
                    "the secret in " + file + " is not text. Make one with: openssl rand -hex 32", e);
        }
    }

    private static String checked(String text, String source) {
        if (text.strip().length() < MIN_LENGTH) {
            throw new TransportException("the secret in " + source + " has fewer than " + MIN_LENGTH
                    + " characters. Make one with: openssl rand -hex 32");
        }
        return text.strip();
    }
}
