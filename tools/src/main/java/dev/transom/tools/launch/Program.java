package dev.transom.tools.launch;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What every rank of a job runs. */
public interface Program {
    /** Makes the program ready to start. Any files go into {@code scratch}, which lasts as long as the job. */
    Compiled compile(Path scratch);

    /** A main class, and the class path that it needs besides the command's own. */
    record Compiled(String mainClass, List<String> classPath) implements Program {
        @Override
        public Compiled compile(Path scratch) {
            return this;
        }
    }

    /** The command's own class path comes first, so that ranks and launcher are the same version of Transom. */
    static String fullClassPath(List<String> classPath) {
        List<String> entries = new ArrayList<>(List.of(System.getProperty("java.class.path")));
        entries.addAll(classPath);
        return String.join(File.pathSeparator, entries);
    }
}
