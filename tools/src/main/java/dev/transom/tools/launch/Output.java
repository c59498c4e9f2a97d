package dev.transom.tools.launch;

import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** One of the launcher's two output streams, shared by all ranks. Thread-safe. */
final class Output {
    /** Both streams often lead to one pipe, where long writes that overlap would mix. */
    private static final Object WRITING = new Object();

    private final OutputStream stream;
    private @Nullable Object authorOfOpenLine;
    private volatile @Nullable IOException failure;

    Output(OutputStream stream) {
        this.stream = stream;
    }

    /** Writes the first {@code length} bytes, on a new line if another author has left one unfinished. */
    void write(Object author, byte[] bytes, int length) {
        if (length == 0 || failure != null) {
            return;
        }
        synchronized (WRITING) {
            try {
                if (authorOfOpenLine != null && !authorOfOpenLine.equals(author)) {
                    stream.write('\n');
                }
                stream.write(bytes, 0, length);
                authorOfOpenLine = bytes[length - 1] == '\n' ? null : author;
            } catch (IOException e) {
                failure = e;
            }
        }
    }

    /** Why the stream takes no more, if so. */
    @Nullable
    IOException failure() {
        return failure;
    }
}
