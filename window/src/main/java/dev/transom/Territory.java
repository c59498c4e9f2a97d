package dev.transom;

import java.lang.System.Logger.Level;

/**
 * What a window or communicator holds on this rank.
 *
 * @param id of the control memory; the data's is the next
 * @param data a window's routes to its members' memory; none for a communicator
 * @param crowded whether some member's machine has more ranks than cores; the same on all
 */
@SuppressWarnings("ArrayRecordComponent")
record Territory(int id, Mappings mappings, Control control, Route[] data, boolean crowded) {
    private static final System.Logger LOG = System.getLogger("dev.transom");

    /** Needs the engine's lock. */
    void free() {
        control.group.rank.exposures.release(id);
        try {
            mappings.close();
        } catch (IllegalStateException e) {
            LOG.log(Level.WARNING, "A closed window's memory is still in use by a channel, and stays mapped", e);
        }
    }
}
