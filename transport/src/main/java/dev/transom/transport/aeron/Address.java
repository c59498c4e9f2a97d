package dev.transom.transport.aeron;

import java.net.InetSocketAddress;

/**
 * Where a rank listens, and how much it can take.
 *
 * @param mtuBytes the largest datagram that suits its socket buffer and interface
 * @param termBytes the longest Aeron term that suits its shared memory
 */
public record Address(InetSocketAddress socket, int mtuBytes, int termBytes) {}
