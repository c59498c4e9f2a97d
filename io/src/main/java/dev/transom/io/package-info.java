/** Parallel file I/O, built on the public API of Transom alone. Start at {@link dev.transom.io.ParallelFile}. */
@NullMarked
package dev.transom.io;

import org.jspecify.annotations.NullMarked;
