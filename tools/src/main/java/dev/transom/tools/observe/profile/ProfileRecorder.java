package dev.transom.tools.observe.profile;

import dev.transom.CallEvent;
import dev.transom.CallEvent.Kind;
import dev.transom.tools.observe.CallSites;
import dev.transom.tools.observe.Recorder;
import dev.transom.tools.observe.Text;
import dev.transom.tools.observe.profile.RankProfile.Place;
import dev.transom.tools.observe.profile.RankProfile.Row;
import dev.transom.tools.observe.profile.RankProfile.Waits;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Supplier;

/** Sums up a rank's calls as they end. */
public final class ProfileRecorder extends Recorder {
    /** A program may put a serial number into each name, and must not thereby exhaust the heap. */
    private static final int MAX_NAMES = 200;

    private static final String OTHER_NAMES = "(other names)";

    /** A wait of this length is worth the walk of the stack that finds its line. */
    private static final long LOCATE_FROM_NS = 50_000;

    private final RankProfile profile = new RankProfile();
    private final Set<String> scopeNames = new HashSet<>();
    private final Set<String> subjectNames = new HashSet<>();
    private final Set<CallEvent> openWaits = Collections.newSetFromMap(new IdentityHashMap<>());
    private long joinedNs = System.nanoTime();

    public ProfileRecorder() {}

    public ProfileRecorder(Path directory) {
        super(directory);
    }

    @Override
    protected void started(CallEvent call) {
        if (call.waits() && call.kind() != Kind.JOIN) {
            openWaits.add(call);
        }
    }

    @Override
    protected void ended(CallEvent call) {
        if (call.kind() == Kind.JOIN) {
            joinedNs = call.endNs();
            return;
        }
        Tally tally = tallyOf(call);
        tally.calls++;
        tally.ownNs += call.ownNs();
        if (!call.hasRequest()) {
            tally.recordLatency(call.endNs() - call.startNs());
        }
        if (call.failure() == null && call.kind().isTransfer()) {
            tally.bytes += call.bytes();
            profile.bytesByTarget.merge(call.target(), call.bytes(), Long::sum);
        } else if (call.failure() == null && call.kind() == Kind.COLLECTIVE) {
            tally.bytes += call.bytes();
        }
        if (call.waits()) {
            openWaits.remove(call);
            addWait(call, call.ownNs(), CallSites::search);
        }
    }

    @Override
    protected void completed(CallEvent call) {
        tallyOf(call).recordLatency(call.completedNs() - call.startNs());
    }

    @Override
    protected void finish(RandomAccessFile file, boolean left) throws IOException {
        long nowNs = System.nanoTime();
        profile.elapsedNs = nowNs - joinedNs;
        for (CallEvent call : openWaits) {
            addWait(call, nowNs - call.startNs(), () -> "the end: it never returned");
        }
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        profile.write(new DataOutputStream(bytes));
        file.write(bytes.toByteArray());
    }

    private Tally tallyOf(CallEvent call) {
        CallEvent outermost = call;
        for (CallEvent scope = call.scope(); scope != null; scope = scope.scope()) {
            outermost = scope;
        }
        boolean scope = call.kind() == Kind.SCOPE;
        boolean inner = call.scope() != null;
        String under = inner ? admit(outermost.name(), scopeNames) : "";
        Row row = new Row(scope ? admit(call.name(), scopeNames) : call.name(), scope, inner, under);
        return profile.rows.computeIfAbsent(row, _ -> new Tally());
    }

    private void addWait(CallEvent call, long waitedNs, Supplier<String> site) {
        Place place = new Place(call.name(), admit(call.subjectName(), subjectNames), call.target());
        Waits waits = profile.waits.computeIfAbsent(place, _ -> new Waits());
        waits.count++;
        waits.ownNs += waitedNs;
        if (waitedNs > waits.longestNs) {
            waits.longestNs = waitedNs;
            waits.siteOfLongest = waitedNs >= LOCATE_FROM_NS ? site.get() : "";
        }
    }

    private static String admit(String name, Set<String> known) {
        String shortened = Text.shortened(name);
        if (known.size() < MAX_NAMES) {
            known.add(shortened);
        }
        return known.contains(shortened) ? shortened : OTHER_NAMES;
    }
}
