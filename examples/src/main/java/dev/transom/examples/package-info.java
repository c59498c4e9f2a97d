/** Parallel programs on the public API. Each checks its own result; start one with {@code transom run NAME}. */
@NullMarked
package dev.transom.examples;

import org.jspecify.annotations.NullMarked;
