/**
 * One-sided communication between the ranks of a job. Start at {@link dev.transom.Transom}.
 *
 * <p>Offsets and lengths are in bytes, and values are in the machine's byte order.
 */
@NullMarked
package dev.transom;

import org.jspecify.annotations.NullMarked;
