/** Stress tests and benchmarks that take too long for the default build. */
@NullMarked
package dev.transom.stress;

import org.jspecify.annotations.NullMarked;
