/** Ordered, reliable links between ranks, with progress and liveness. Internal to Transom. */
@NullMarked
package dev.transom.transport;

import org.jspecify.annotations.NullMarked;
