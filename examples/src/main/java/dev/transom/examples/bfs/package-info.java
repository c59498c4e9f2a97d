/** A breadth-first search of a generated graph or of an edge list. Start at {@link dev.transom.examples.bfs.Bfs}. */
@NullMarked
package dev.transom.examples.bfs;

import org.jspecify.annotations.NullMarked;
