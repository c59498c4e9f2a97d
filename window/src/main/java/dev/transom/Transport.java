package dev.transom;

/** How ranks reach each other. */
public enum Transport {
    /** Shared memory within a host, and Aeron over UDP between hosts. */
    AUTO,
    /** Aeron over UDP to every other rank, even on this host. */
    UDP
}
