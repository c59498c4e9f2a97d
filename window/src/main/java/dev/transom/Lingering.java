package dev.transom;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Closed windows that peers may still reach through messages, until every member has closed. Needs the engine's lock. */
final class Lingering {
    private final List<Farewell> farewells = new ArrayList<>();

    /** Frees {@code territory} when that is safe. */
    void add(Territory territory) {
        Control control = territory.control();
        boolean served = false;
        for (int member = 0; member < control.group.size; member++) {
            served |= control.route(member).peer != null;
        }
        if (served) {
            farewells.add(new Farewell(territory));
            advance();
        } else {
            // The other members have mappings of their own.
            tellAllOfClose(control, control.group.culprit());
            territory.free();
        }
    }

    /** Ends the other members' waits for this one to post or complete. */
    static void tellAllOfClose(Control control, int culprit) {
        control.publishToAll(WindowWords.closed(control.group.self), culprit + 1L);
    }

    void advance() {
        if (!farewells.isEmpty()) {
            farewells.removeIf(Farewell::advance);
        }
    }

    /** For a rank that is about to wait for all others, some of which may be waiting for it in a window that it closed. */
    void tellAll() {
        farewells.forEach(Farewell::tellAll);
    }

    void freeAll() {
        farewells.forEach(farewell -> farewell.territory.free());
        farewells.clear();
    }

    /** A barrier that nobody waits in. */
    private static final class Farewell {
        private final Territory territory;
        private final Control control;
        private final Group group;
        private final BitSet toldPartners = new BitSet();
        private int roundsSent;
        private int roundsHeard;
        private boolean toldAll;

        Farewell(Territory territory) {
            this.territory = territory;
            control = territory.control();
            group = control.group;
        }

        /** Returns whether it has freed the window. */
        boolean advance() {
            if (haveAllClosedByRounds() || (mayRoundsBeBroken() && haveSurvivorsClosed())) {
                territory.free();
                return true;
            }
            tellPartners();
            return false;
        }

        void tellAll() {
            if (!toldAll) {
                toldAll = true;
                tellAllOfClose(control, control.group.culprit());
            }
        }

        /** Those that may be waiting for this rank to post or complete, and so have a link to it already. */
        private void tellPartners() {
            for (int member = 0; member < group.size && !toldAll; member++) {
                long named =
                        control.read(WindowWords.posts(member)) | control.read(WindowWords.started(group.size, member));
                if (named != 0 && !toldPartners.get(member)) {
                    toldPartners.set(member);
                    control.publish(member, WindowWords.closedToPartners(group.size, group.self), group.culprit() + 1L);
                }
            }
        }

        private boolean haveAllClosedByRounds() {
            for (; roundsHeard < group.rounds; roundsHeard++) {
                if (roundsSent == roundsHeard) {
                    control.publish(group.at(1 << roundsSent), WindowWords.farewell(roundsSent), 1);
                    roundsSent++;
                }
                if (control.read(WindowWords.farewell(roundsHeard)) == 0) {
                    return false;
                }
            }
            return true;
        }

        /** By a dead member, or by one that could not finish making the window, and so told all at once. */
        private boolean mayRoundsBeBroken() {
            boolean broken = group.firstFailure() != null;
            for (int member = 0; member < group.size && !broken; member++) {
                broken = control.read(WindowWords.closed(member)) != 0;
            }
            return broken;
        }

        /** Each tells each, at the price of n links. */
        private boolean haveSurvivorsClosed() {
            tellAll();
            boolean closed = true;
            for (int member = 0; member < group.size; member++) {
                closed &= group.departureOf(member) != null || control.read(WindowWords.closed(member)) != 0;
            }
            return closed;
        }
    }
}
