package dev.transom.examples.cluster;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The real script, laid out as in the distribution, on the classes under test. */
final class Installation {
    static final Path PROJECT = Path.of("..").toAbsolutePath().normalize();

    private Installation() {}

    /** Returns the command. */
    static Path make(Path folder) throws IOException {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes()
                .put(
                        Attributes.Name.CLASS_PATH,
                        Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                                .map(entry -> new File(entry).toURI().toString())
                                .collect(Collectors.joining(" ")));
        Path jar = Files.createDirectory(folder.resolve("lib")).resolve("classes.jar");
        new JarOutputStream(Files.newOutputStream(jar), manifest).close();
        Path command = Files.createDirectory(folder.resolve("bin")).resolve("transom");
        return Files.copy(PROJECT.resolve("transom"), command, StandardCopyOption.COPY_ATTRIBUTES);
    }

    /** What a user has on logging in, and options that make many JVMs start quickly on few cores. */
    static Map<String, String> environment(Path home) {
        return Map.of(
                "PATH",
                System.getenv("PATH") + ":/usr/sbin:/sbin",
                "HOME",
                home.toString(),
                "JAVA_HOME",
                System.getProperty("java.home"),
                "JDK_JAVA_OPTIONS",
                "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData");
    }
}
