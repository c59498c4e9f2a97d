package dev.transom.examples.bfs;

/**
 * A graph as it is read or generated, with vertices numbered from 0.
 *
 * @param root where the search starts
 * @param ends edge e joins {@code ends[2e]} and {@code ends[2e + 1]}
 */
@SuppressWarnings("ArrayRecordComponent")
record Edges(int vertices, int root, int[] ends) {}
