package dev.transom.examples.bfs;

import java.util.Arrays;
import java.util.function.IntConsumer;

/** An undirected graph in compressed rows. Immutable. */
final class Graph {
    private final int root;

    /** The neighbours of v lie from {@code starts[v]} up to {@code starts[v + 1]}. */
    private final int[] starts;

    private final int[] neighbours;

    Graph(Edges edges) {
        int[] ends = edges.ends();
        root = edges.root();
        starts = new int[edges.vertices() + 1];
        neighbours = new int[ends.length];
        for (int vertex : ends) {
            starts[vertex]++;
        }
        Arrays.parallelPrefix(starts, Integer::sum);
        for (int i = 0; i < ends.length; i++) {
            neighbours[--starts[ends[i]]] = ends[i ^ 1];
        }
    }

    int root() {
        return root;
    }

    int vertices() {
        return starts.length - 1;
    }

    int edges() {
        return neighbours.length / 2;
    }

    int degree(int vertex) {
        return starts[vertex + 1] - starts[vertex];
    }

    void forEachNeighbour(int vertex, IntConsumer action) {
        for (int i = starts[vertex]; i < starts[vertex + 1]; i++) {
            action.accept(neighbours[i]);
        }
    }

    boolean hasEdge(int from, int to) {
        return Arrays.stream(neighbours, starts[from], starts[from + 1]).anyMatch(vertex -> vertex == to);
    }

    /** Each vertex's distance from the root, or -1, by a serial search. */
    int[] levels() {
        int[] levels = new int[vertices()];
        Arrays.fill(levels, -1);
        levels[root] = 0;
        int[] queue = new int[vertices()];
        queue[0] = root;
        for (int head = 0, tail = 1; head < tail; head++) {
            int vertex = queue[head];
            for (int i = starts[vertex]; i < starts[vertex + 1]; i++) {
                if (levels[neighbours[i]] < 0) {
                    levels[neighbours[i]] = levels[vertex] + 1;
                    queue[tail++] = neighbours[i];
                }
            }
        }
        return levels;
    }
}
