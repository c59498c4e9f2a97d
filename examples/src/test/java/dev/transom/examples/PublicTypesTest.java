package dev.transom.examples;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import javax.lang.model.element.Modifier;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A public type is a promise to users, so none comes or goes by accident. */
class PublicTypesTest {
    private static final String LIBRARY = """
            Access CallEvent CallEvent.Kind CallListener Communicator Completer CompletionHandler Config Config.Builder
            DataType Encryption Job LockMode Op PeerFailedException Progress RankMain RankStatus RankStatus.Wait Request
            Scope Shape Shape.BlockVisitor Statistics TestJob Transom TransomException Transport Window""";

    @ParameterizedTest(name = "{0}")
    @CsvSource({"window, '" + LIBRARY + "'", "io, FileException FileMode ParallelFile"})
    void aModuleHasExactlyThesePublicTypesAndEachHasJavadoc(String module, String expected) throws IOException {
        Map<String, String> javadoc = publicTypes(Path.of("..", module, "src/main/java"));

        assertThat(javadoc.keySet()).containsExactlyInAnyOrder(expected.split("\\s+", -1));
        assertThat(javadoc)
                .allSatisfy((type, text) ->
                        assertThat(text).as("the Javadoc of %s", type).isNotBlank());
    }

    private static Map<String, String> publicTypes(Path sources) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        Map<String, String> javadoc = new TreeMap<>();
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null);
                Stream<Path> tree = Files.walk(sources)) {
            List<Path> paths =
                    tree.filter(path -> path.toString().endsWith(".java")).toList();
            JavacTask task = (JavacTask)
                    compiler.getTask(null, files, null, null, null, files.getJavaFileObjectsFromPaths(paths));
            for (CompilationUnitTree unit : task.parse()) {
                collect(Trees.instance(task), new TreePath(unit), unit.getTypeDecls(), "", javadoc);
            }
        }
        return javadoc;
    }

    private static void collect(
            Trees trees, TreePath owner, List<? extends Tree> members, String prefix, Map<String, String> javadoc) {
        for (Tree member : members) {
            if (member instanceof ClassTree type
                    && (type.getModifiers().getFlags().contains(Modifier.PUBLIC)
                            || owner.getLeaf().getKind() == Tree.Kind.INTERFACE)) {
                TreePath path = new TreePath(owner, type);
                String name = prefix + type.getSimpleName();
                javadoc.put(name, Objects.toString(trees.getDocComment(path), ""));
                collect(trees, path, type.getMembers(), name + ".", javadoc);
            }
        }
    }
}
