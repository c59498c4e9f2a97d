package dev.transom.examples.bfs;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.transom.Communicator;
import dev.transom.Op;
import dev.transom.RankMain;
import dev.transom.Window;
import dev.transom.examples.Examples;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.agrona.collections.IntArrayList;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/**
 * The breadth-first search of Graph500, a level at a time.
 *
 * <p>Vertex v belongs to rank v mod P, whose window holds its label: the level above the parent, in one long. A rank
 * offers a label to each neighbour of its frontier with {@link Op#MIN}, so the earliest level wins, and nobody has to ask
 * whether a vertex was visited. Every rank keeps the whole graph for the check, but searches only from its own vertices.
 */
@Command(name = "bfs", description = "Breadth-first search of an undirected graph.", showDefaultValues = true)
public final class Bfs implements RankMain {
    private static final long UNREACHED = Long.MAX_VALUE;

    @Option(names = "--scale", description = "The generated graph has 2^scale vertices, and 16 edges for each.")
    int scale = 16;

    @Option(names = "--edges", paramLabel = "FILE", description = "Search this edge list instead. It may end in .gz.")
    @Nullable
    Path file;

    @Option(
            names = "--root",
            paramLabel = "ID",
            description = "Where in the edge list to start. The default is its first id.")
    @Nullable
    String rootId;

    @Option(names = "--iterations", description = "Timed searches, which follow one that is not timed.")
    int iterations = 8;

    public static void main(String[] args) {
        Examples.main(new Bfs(), args);
    }

    @Override
    public void run(Communicator world) {
        Examples.requireRange("--scale", scale, 1, Kronecker.MAX_SCALE);
        Examples.requireRange("--iterations", iterations, 1, Integer.MAX_VALUE);
        Examples.require(rootId == null || file != null, "--root needs --edges");
        Graph graph = new Graph(file == null ? Kronecker.edges(scale) : readAndShare(world, file));
        int ownVertices = Math.ceilDiv(graph.vertices() - world.rank(), world.size());
        try (Window labels = world.allocateWindow((long) ownVertices * Long.BYTES)) {
            double seconds = Examples.timePasses(world, 1, iterations, () -> search(world, graph, labels));

            int[] levels = graph.levels();
            long right = IntStream.range(0, ownVertices)
                    .filter(i -> isRight(
                            graph, levels, vertex(world, i), labels.memory().getAtIndex(JAVA_LONG, i)))
                    .count();
            Examples.verify(world, right, graph.vertices(), "vertices have a wrong level or parent");
            int[] reached = IntStream.range(0, graph.vertices())
                    .filter(v -> levels[v] >= 0)
                    .toArray();
            double edgesSearched =
                    Arrays.stream(reached).mapToLong(graph::degree).sum() / 2.0;
            Examples.report(
                    world,
                    """
                    bfs:      %,d vertices and %s, %d iterations on %s
                    verified: the parents form a tree of %,d vertices and depth %d, with the levels of a serial search
                    rate:     %,.2f million edges/s, %.3f ms an iteration
                    """,
                    graph.vertices(),
                    Examples.count(graph.edges(), "edge"),
                    iterations,
                    Examples.count(world.size(), "rank"),
                    reached.length,
                    Arrays.stream(levels).max().orElseThrow(),
                    edgesSearched * iterations / seconds / 1e6,
                    seconds * 1e3 / iterations);
        }
    }

    private static void search(Communicator world, Graph graph, Window labels) {
        MemorySegment own = labels.memory();
        int ownVertices = (int) (own.byteSize() / Long.BYTES);
        int ranks = world.size();
        for (int i = 0; i < ownVertices; i++) {
            own.setAtIndex(JAVA_LONG, i, vertex(world, i) == graph.root() ? label(0, graph.root()) : UNREACHED);
        }
        IntArrayList frontier = new IntArrayList();
        for (int level = 0; ; level++) {
            frontier.clear();
            for (int i = 0; i < ownVertices; i++) {
                if (levelOf(own.getAtIndex(JAVA_LONG, i)) == level) {
                    frontier.addInt(vertex(world, i));
                }
            }
            // This also keeps the next offers away from a rank that is still reading its labels.
            if (world.allReduce(frontier.size(), Op.SUM) == 0) {
                return;
            }
            for (int i = 0; i < frontier.size(); i++) {
                int parent = frontier.getInt(i);
                long offer = label(level + 1, parent);
                graph.forEachNeighbour(
                        parent, v -> labels.accumulateLong(v % ranks, (long) (v / ranks) * Long.BYTES, offer, Op.MIN));
            }
            labels.fence();
        }
    }

    private static boolean isRight(Graph graph, int[] levels, int vertex, long label) {
        int parent = (int) label;
        if (levels[vertex] <= 0) {
            return label == (levels[vertex] == 0 ? label(0, vertex) : UNREACHED);
        }
        return levelOf(label) == levels[vertex]
                && graph.hasEdge(vertex, parent)
                && levels[parent] == levels[vertex] - 1;
    }

    /** Only rank 0 needs to see the file. */
    private Edges readAndShare(Communicator world, Path path) {
        AtomicReference<Edges> read = new AtomicReference<>(new Edges(0, 0, new int[0]));
        Examples.onRankZero(world, path, () -> read.set(EdgeListFile.read(path, rootId)));
        Edges edges = read.get();
        int[] header = {edges.vertices(), edges.root(), edges.ends().length};
        world.broadcast(0, MemorySegment.ofArray(header));
        int[] ends = world.rank() == 0 ? edges.ends() : new int[header[2]];
        world.broadcast(0, MemorySegment.ofArray(ends));
        return new Edges(header[0], header[1], ends);
    }

    private static int vertex(Communicator world, int ownIndex) {
        return ownIndex * world.size() + world.rank();
    }

    private static long label(int level, int parent) {
        return ((long) level << Integer.SIZE) | parent;
    }

    private static int levelOf(long label) {
        return (int) (label >> Integer.SIZE);
    }
}
