package dev.transom.tools.launch;

import java.util.List;
import java.util.regex.Pattern;

/** Lets ranks start from the archive of classes that the script made, if it made one. */
final class ClassArchive {
    private static final String PROPERTY = "dev.transom.class.archive";

    /** The JVM refuses some of these beside an archive, and a file of options may hold any of them. */
    private static final Pattern OWN_CHOICE = Pattern.compile("^(@|-Xshare|-XX:.*(AOT|Archive))");

    private ClassArchive() {}

    /** The options for a rank that also gets {@code userOptions}. An archive that does not fit is quietly ignored. */
    static List<String> options(List<String> userOptions) {
        String archive = System.getProperty(PROPERTY);
        return archive == null || userOptions.stream().anyMatch(OWN_CHOICE.asPredicate())
                ? List.of()
                : List.of("-XX:SharedArchiveFile=" + archive, "-Xlog:cds*=off,aot*=off");
    }
}
