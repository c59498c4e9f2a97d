package dev.transom;

import static dev.transom.transport.MalformedFrameException.require;
import static java.util.Objects.requireNonNull;

import dev.transom.codec.AcknowledgementEncoder;
import dev.transom.codec.CompareExchangeDecoder;
import dev.transom.codec.LockDecoder;
import dev.transom.codec.ReachDecoder;
import dev.transom.codec.Refusal;
import dev.transom.codec.RejectionEncoder;
import dev.transom.codec.ReplyEncoder;
import dev.transom.transport.Engine;
import dev.transom.transport.Frame;
import dev.transom.transport.Link;
import java.lang.foreign.MemorySegment;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/**
 * The target's end of the message path from one rank. It trusts nothing in a request: it checks it, applies it to
 * {@link WindowMemory} and answers, all in order of arrival. Needs the engine's lock.
 */
final class Server {
    private static final int VERSION = LockDecoder.SCHEMA_VERSION;

    /** Far more than an origin that keeps to its credit can cause. */
    private static final long MAX_UNSENT_BYTES = 32L * InFlight.CREDIT_BYTES;

    /** An origin has at most one for each of its threads, besides those that it gave up in the middle. */
    private static final int MAX_PARTLY_REFUSED = 1 << 20;

    private final Engine engine;
    private final Exposures exposures;
    private final int origin;
    private final ReachDecoder reach = new ReachDecoder();
    private final Placement placement = new Placement();
    private final CompareExchangeDecoder compareExchange = new CompareExchangeDecoder();
    private final LockDecoder lock = new LockDecoder();
    private final AcknowledgementEncoder acknowledgement = new AcknowledgementEncoder();
    private final RejectionEncoder rejection = new RejectionEncoder();

    private @Nullable Link link;
    private long served;
    private long lastRejected = -1;
    private Refusal lastRefusal = Refusal.CLOSED;
    private boolean acknowledgementDue;

    /** By operation. Its other pieces must stay out, though its memory may be attached meanwhile. */
    private final Long2ObjectHashMap<Refusal> partlyRefused = new Long2ObjectHashMap<>();

    Server(Engine engine, Exposures exposures, int origin) {
        this.engine = engine;
        this.exposures = exposures;
        this.origin = origin;
        served = engine.seat().firstSequence();
    }

    void onAccess(Frame frame, int at, int length) {
        require(length >= AccessRecord.BYTES, "an access is cut short");
        long fields = AccessRecord.fields(frame.buffer, at);
        Action action = Action.ofAccess(AccessRecord.action(fields));
        require(action != null, "an access has an unknown action");
        requireNonNull(action);
        int bytes = AccessRecord.bytes(fields);
        int runs = AccessRecord.runs(fields);
        int runsAt = at + AccessRecord.BYTES + (runs == 0 ? 0 : ReachDecoder.ENCODED_LENGTH);
        int dataAt = runsAt + (runs == 0 ? 0 : Placement.bytes(fields));
        require(dataAt + (action.writes ? bytes : 0) == at + length, "an access has the wrong length");
        int exposure = AccessRecord.exposure(frame.buffer, at);
        long offset = AccessRecord.displacement(frame.buffer, at);
        long extent = runs == 0
                ? bytes
                : reach.wrap(frame.buffer, at + AccessRecord.BYTES).bytes();
        long placementBits = runs == 0 ? bytes : placement.read(frame, runsAt, fields, extent);
        int flags = AccessRecord.flags(fields);
        Refusal inherited = (flags | runs) == 0 ? null : obeyFlags(flags, runs > 0);
        if (inherited != null) {
            served++;
            reject(exposure, inherited, offset, extent);
            keepRestOut(fields);
            return;
        }
        Exposure.Region region = admit(exposure, action, offset, extent, placementBits);
        if (region == null) {
            keepRestOut(fields);
        }
        if (region == null || bytes == 0) {
            return;
        }
        int replyAt = action.fetches ? appendReply(bytes) : 0;
        MemorySegment reply = action.fetches ? link().frame().segment : Operation.NONE;
        long start = offset - region.start();
        try {
            if (runs == 0) {
                region.memory().apply(action, start, frame.segment, dataAt, reply, replyAt, bytes);
            } else {
                placement.apply(region.memory(), action, start, frame, dataAt, reply, replyAt);
            }
        } catch (IllegalStateException | PeerFailedException e) {
            if (action.fetches) {
                link().retract(replyAt);
            }
            reject(exposure, refusalOf(e), offset, extent);
            keepRestOut(fields);
        }
    }

    void onCompareExchange(Frame frame, int at, int length) {
        require(length == CompareExchangeDecoder.BLOCK_LENGTH, "a compare-and-exchange has the wrong length");
        compareExchange.wrap(frame.buffer, at, length, VERSION);
        int bytes = compareExchange.bytes();
        require(bytes == Integer.BYTES || bytes == Long.BYTES, "a compare-and-exchange has the wrong width");
        DataType type = bytes == Long.BYTES ? DataType.LONG : DataType.INT;
        Action action = Action.compareExchange(type);
        long offset = compareExchange.displacement();
        Exposure.Region region = admit(compareExchange.exposure(), action, offset, bytes, bytes);
        if (region == null) {
            return;
        }
        try {
            long start = offset - region.start();
            reply(
                    bytes,
                    region.memory()
                            .compareAndExchange(
                                    start, bytes, compareExchange.expected(), compareExchange.replacement()));
        } catch (IllegalStateException | PeerFailedException e) {
            reject(compareExchange.exposure(), refusalOf(e), offset, bytes);
        }
    }

    void onLock(Frame frame, int at, int length) {
        require(length == LockDecoder.BLOCK_LENGTH, "a lock request has the wrong length");
        lock.wrap(frame.buffer, at, length, VERSION);
        served++;
        Exposure exposure = exposures.get(lock.exposure());
        LockTable table = exposure == null ? null : exposure.lockTable;
        if (table == null) {
            reject(lock.exposure(), Refusal.CLOSED, 0, 0);
            return;
        }
        require(table.isMember(lock.member(), origin), "a lock request names another rank");
        require(lock.step() < LockTable.Step.ALL.size(), "a lock request has an unknown step");
        reply(Long.BYTES, table.execute(LockTable.Step.ALL.get(lock.step()), lock.member(), lock.exclusive() != 0));
    }

    void onAcknowledgementRequest() {
        acknowledgementDue = true;
    }

    /** One acknowledgement serves the whole frame, and the answers leave in the cycle that read the requests. */
    void onFrameEnd() {
        if (acknowledgementDue) {
            acknowledgementDue = false;
            int at = append(AcknowledgementEncoder.TEMPLATE_ID, AcknowledgementEncoder.BLOCK_LENGTH);
            acknowledgement.wrap(link().frame().buffer, at).sequence(served);
        }
        if (link != null) {
            link.send();
        }
    }

    /** Returns why the access must be refused for an earlier one's sake, if it must. */
    private @Nullable Refusal obeyFlags(int flags, boolean isPiece) {
        acknowledgementDue |= (flags & AccessRecord.ACKNOWLEDGE) != 0;
        if (isPiece) {
            return partlyRefused.isEmpty() ? null : partlyRefused.remove(reach.operation());
        }
        return (flags & AccessRecord.CHAINED) != 0 && lastRejected == served ? lastRefusal : null;
    }

    /** For the access that has just been rejected. */
    private void keepRestOut(long fields) {
        if (AccessRecord.runs(fields) > 0 && (AccessRecord.flags(fields) & AccessRecord.UNFINISHED) != 0) {
            require(partlyRefused.size() < MAX_PARTLY_REFUSED, "it leaves too many refused operations unfinished");
            partlyRefused.put(reach.operation(), lastRefusal);
        }
    }

    /** Counts a request, and returns the region that it may touch, or else rejects it. */
    private Exposure.@Nullable Region admit(int id, Action action, long offset, long extent, long placementBits) {
        served++;
        Exposure exposure = exposures.get(id);
        Exposure.Region region = exposure == null ? null : exposure.find(offset, extent);
        Refusal refusal = exposure == null ? Refusal.CLOSED : exposure.refusal(region, action);
        if (refusal == null && ((offset | placementBits) & action.alignmentMask) != 0) {
            refusal = Refusal.MISALIGNED;
        }
        if (refusal == null) {
            return region;
        }
        reject(id, refusal, offset, extent);
        return null;
    }

    /** The memory's owner has closed it, or a failed rank keeps its stripe lock. */
    private static Refusal refusalOf(RuntimeException thrownByMemory) {
        return thrownByMemory instanceof PeerFailedException ? Refusal.STALLED : Refusal.CLOSED;
    }

    private void reply(int bytes, long bits) {
        int at = appendReply(bytes);
        Blocks.store(link().frame().segment, at, bytes, bits);
    }

    private int appendReply(int bytes) {
        require(bytes <= link().maxBodyBytes(), "a fetch asks for more than a frame holds");
        return append(ReplyEncoder.TEMPLATE_ID, bytes);
    }

    private void reject(int exposure, Refusal refusal, long offset, long bytes) {
        lastRejected = served;
        lastRefusal = refusal;
        int at = append(RejectionEncoder.TEMPLATE_ID, RejectionEncoder.BLOCK_LENGTH);
        rejection
                .wrap(link().frame().buffer, at)
                .exposure(exposure)
                .sequence(served)
                .displacement(offset)
                .bytes(bytes)
                .refusal(refusal);
    }

    private int append(int templateId, int bodyBytes) {
        Link to = link();
        require(!to.isCongested() || to.backlogBytes() < MAX_UNSENT_BYTES, "it asks for more than its credit");
        return to.append(templateId, bodyBytes);
    }

    private Link link() {
        if (link == null) {
            link = engine.linkTo(origin);
        }
        return link;
    }
}
