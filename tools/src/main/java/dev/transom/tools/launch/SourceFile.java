package dev.transom.tools.launch;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** A {@code .java} file, compiled once for all ranks, together with the source files beside it that it uses. */
record SourceFile(Path file, List<String> libraries) implements Program {
    @Override
    public Compiled compile(Path scratch) {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        if (compiler == null) {
            throw new LaunchException("this Java has no compiler for " + file + ". Set JAVA_HOME to a full JDK");
        }
        Errors errors = new Errors();
        try (StandardJavaFileManager files = compiler.getStandardFileManager(errors, null, null)) {
            Path classes = Files.createDirectory(scratch.resolve("classes"));
            List<String> options =
                    List.of("-g", "-proc:none", "-d", classes.toString(), "-cp", Program.fullClassPath(libraries));
            JavacTask task =
                    (JavacTask) compiler.getTask(null, files, errors, options, null, files.getJavaFileObjects(file));
            CompilationUnitTree unit = task.parse().iterator().next();
            errors.check(file);
            String packageName = Objects.toString(unit.getPackageName(), "");
            files.setLocationFromPaths(StandardLocation.SOURCE_PATH, List.of(sourceRoot(packageName)));
            // Generating code empties the tree.
            String mainClass = (packageName.isEmpty() ? "" : packageName + ".") + mainClass(unit);
            task.generate();
            errors.check(file);
            List<String> classPath = new ArrayList<>(List.of(classes.toString()));
            classPath.addAll(libraries);
            return new Compiled(mainClass, classPath);
        } catch (IOException e) {
            throw new LaunchException("cannot compile " + file + ": " + e, e);
        }
    }

    /** The folder above the package's folders, or the file's own if it is not kept in such folders. */
    private Path sourceRoot(String packageName) {
        Path folder = file.toAbsolutePath().resolveSibling("").normalize();
        Path packageFolders = Path.of(packageName.replace('.', '/'));
        return folder.endsWith(packageFolders)
                ? folder.resolve("../".repeat(packageFolders.getNameCount())).normalize()
                : folder;
    }

    /** The first class that declares a main method; else the one named like the file, which may inherit it. */
    private String mainClass(CompilationUnitTree unit) {
        for (var declaration : unit.getTypeDecls()) {
            if (declaration instanceof ClassTree type && declaresMain(type)) {
                return type.getSimpleName().toString();
            }
        }
        return String.valueOf(file.getFileName()).replaceFirst("\\.java$", "");
    }

    private static boolean declaresMain(ClassTree type) {
        return type.getMembers().stream()
                .anyMatch(member ->
                        member instanceof MethodTree method && method.getName().contentEquals("main"));
    }

    /** Shows the compiler's errors as it words them. */
    private static final class Errors implements DiagnosticListener<JavaFileObject> {
        private boolean any;

        @Override
        public void report(Diagnostic<? extends JavaFileObject> diagnostic) {
            if (diagnostic.getKind() == Diagnostic.Kind.ERROR) {
                any = true;
                System.err.println(diagnostic);
            }
        }

        void check(Path file) {
            if (any) {
                throw new LaunchException(file + " does not compile");
            }
        }
    }
}
