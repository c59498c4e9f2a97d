package dev.transom.transport.join;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;

/** How the other ranks find rank 0, when no launcher of Transom's own has brought them together. */
interface Venue extends Closeable {
    /** An address to try, and the number by which the right rank 0 is known there. */
    record Door(InetSocketAddress address, long meeting) {}

    /** For rank 0: starts to listen. */
    void open(Reception reception) throws IOException;

    /** For rank 0: called now and then while it waits. */
    default void attend(Reception reception) throws IOException {}

    /** For the others: where rank 0 may be by now. Throws if that is not known yet. */
    List<Door> doors() throws IOException;

    /** What to check when rank 0 was not found. */
    String advice();

    @Override
    default void close() throws IOException {}
}
