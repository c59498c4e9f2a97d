package dev.transom.tools.launch;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.jar.Attributes;
import java.util.jar.JarFile;
import java.util.jar.Manifest;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out which program a command line means. */
public final class Programs {
    private Programs() {}

    /** A source file or a jar, by its ending; else a main class if there is a class path; else an example. */
    public static Program named(String name, @Nullable String classPath) {
        List<String> entries = classPath == null ? List.of() : entries(classPath);
        if (name.endsWith(".java")) {
            return new SourceFile(existingFile(name), entries);
        }
        if (isJar(name)) {
            return jar(existingFile(name), entries);
        }
        return classPath == null ? example(name) : new Program.Compiled(name, entries);
    }

    private static Program example(String name) {
        List<Example> examples = Example.all();
        for (Example example : examples) {
            if (example.name().equalsIgnoreCase(name)) {
                return new Program.Compiled(example.mainClass(), List.of());
            }
        }
        throw new LaunchException("'" + name + "' is not a .java file, a jar or an example ("
                + examples.stream().map(Example::name).collect(Collectors.joining(", "))
                + "). For a compiled class, use -cp PATH MAIN_CLASS");
    }

    private static Program jar(Path file, List<String> libraries) {
        try (JarFile jar = new JarFile(file.toFile())) {
            Manifest manifest = jar.getManifest();
            String mainClass =
                    manifest == null ? null : manifest.getMainAttributes().getValue(Attributes.Name.MAIN_CLASS);
            if (mainClass == null) {
                throw new LaunchException(file + " has no Main-Class in its manifest. Use -cp " + file + " MAIN_CLASS");
            }
            List<String> classPath = new ArrayList<>(List.of(file.toString()));
            classPath.addAll(libraries);
            return new Program.Compiled(mainClass.strip(), classPath);
        } catch (IOException e) {
            throw new LaunchException("cannot read " + file + " as a jar: " + e.getMessage(), e);
        }
    }

    private static Path existingFile(String name) {
        Path file = Path.of(name);
        if (!Files.isRegularFile(file)) {
            throw new LaunchException("there is no file " + file.toAbsolutePath());
        }
        return file;
    }

    /** Expands {@code folder/*} as the java command does, because the compiler's API does not. */
    private static List<String> entries(String classPath) {
        List<String> entries = new ArrayList<>();
        for (String entry : classPath.split(File.pathSeparator, -1)) {
            if (entry.equals("*") || entry.endsWith(File.separator + "*")) {
                entries.addAll(jarsIn(Path.of(entry.substring(0, entry.length() - 1))));
            } else {
                entries.add(entry.isEmpty() ? "." : entry);
            }
        }
        return entries;
    }

    private static List<String> jarsIn(Path folder) {
        if (!Files.isDirectory(folder)) {
            return List.of();
        }
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(Path::toString).filter(Programs::isJar).sorted().toList();
        } catch (IOException e) {
            throw new LaunchException("cannot list " + folder + ": " + e, e);
        }
    }

    private static boolean isJar(String name) {
        return name.toLowerCase(Locale.ROOT).endsWith(".jar");
    }
}
