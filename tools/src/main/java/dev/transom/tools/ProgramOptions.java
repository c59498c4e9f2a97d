package dev.transom.tools;

import dev.transom.tools.launch.LaunchException;
import dev.transom.tools.launch.Program;
import dev.transom.tools.launch.Programs;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The words of a command line that say what the ranks run. */
final class ProgramOptions {
    @Option(
            names = {"-cp", "-classpath", "--class-path"},
            paramLabel = "PATH",
            description = "Where the program's classes and libraries are.")
    @Nullable
    String classPath;

    @Parameters(
            index = "0",
            arity = "0..1",
            paramLabel = "PROGRAM",
            hideParamSyntax = true,
            description = "An example's name, File.java, app.jar, or with -cp a main class.")
    @Nullable
    String name;

    @Parameters(
            index = "1..*",
            paramLabel = "ARGUMENT",
            description = "All that follows PROGRAM goes to the program, so put options before it.")
    List<String> arguments = new ArrayList<>();

    Program program() {
        if (name == null) {
            throw new LaunchException(
                    classPath == null
                            ? "name a program after the options: File.java, app.jar, or an example that"
                                    + " 'transom run' lists"
                            : "name the main class after the class path, as in -cp PATH Main");
        }
        return Programs.named(name, classPath);
    }
}
