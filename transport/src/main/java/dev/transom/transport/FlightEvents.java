package dev.transom.transport;

import dev.transom.transport.host.Departure;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Timespan;

/** A rank's Flight Recorder events. Their classes are slow to load, so nothing touches them until it records. */
final class FlightEvents {
    private static final boolean AVAILABLE =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private FlightEvents() {}

    static boolean areWanted() {
        return AVAILABLE && FlightRecorder.isInitialized();
    }

    static void onPeerFailure(int rank, Departure departure) {
        if (areWanted()) {
            PeerFailure event = new PeerFailure();
            event.rank = rank;
            event.failedRank = departure.rank();
            event.reason = departure.describe();
            event.commit();
        }
    }

    static void onSlowWait(int rank, String waitingFor, long waitedNs) {
        if (areWanted()) {
            SlowWait event = new SlowWait();
            event.rank = rank;
            event.waitingFor = waitingFor;
            event.waited = waitedNs;
            event.commit();
        }
    }

    @Name("dev.transom.SlowWait")
    @Label("Slow Wait")
    @Description("The end of a wait of 20 ms or more")
    @Category("Transom")
    static final class SlowWait extends Event {
        @Label("Rank")
        int rank;

        @Label("Waiting For")
        String waitingFor = "";

        @Label("Waited")
        @Timespan
        long waited;
    }

    @Name("dev.transom.PeerFailure")
    @Label("Peer Failure")
    @Description("A rank learnt that a rank has failed")
    @Category("Transom")
    static final class PeerFailure extends Event {
        @Label("Rank")
        int rank;

        @Label("Failed Rank")
        int failedRank;

        @Label("Reason")
        String reason = "";
    }
}
