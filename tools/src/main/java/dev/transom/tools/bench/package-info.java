/** The workloads of {@code transom bench}, and how they are timed. */
@NullMarked
package dev.transom.tools.bench;

import org.jspecify.annotations.NullMarked;
