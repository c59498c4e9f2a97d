package dev.transom;

import dev.transom.codec.AccessEncoder;
import dev.transom.codec.AcknowledgementRequestEncoder;
import dev.transom.codec.CompareExchangeEncoder;
import dev.transom.codec.LockEncoder;
import dev.transom.codec.ReachEncoder;
import dev.transom.codec.RunEncoder;
import dev.transom.transport.Link;
import java.lang.foreign.MemorySegment;

/** Encodes requests into a link's frames; {@link Server} decodes them. Needs the engine's lock. */
final class RequestWriter {
    private static final int ACCESS_BYTES = AccessRecord.BYTES;
    private static final int RUN_BYTES = RunEncoder.ENCODED_LENGTH;
    private static final int PIECE_HEADER_BYTES = ACCESS_BYTES + ReachEncoder.ENCODED_LENGTH;

    /** Pieces hold whole elements of every type. */
    private static final int PIECE_ALIGNMENT = 16;

    /** With less room than this, a piece starts a new frame. */
    private static final int MIN_PIECE_BYTES = 512;

    private final ReachEncoder reach = new ReachEncoder();
    private final RunEncoder run = new RunEncoder();
    private final CompareExchangeEncoder compareExchange = new CompareExchangeEncoder();
    private final LockEncoder lock = new LockEncoder();
    private final ShapeCursor cursor = new ShapeCursor();
    private int lastAccess;
    private long lastNumber;

    /** The most consecutive bytes that go as one record. */
    static int maxSmallBytes(Link link) {
        return link.maxBodyBytes() - ACCESS_BYTES;
    }

    /** Writes a small access. If {@code source} cannot be read, it throws and leaves no record. */
    void writeAccess(
            Link link, int exposure, Action action, long offset, MemorySegment source, long sourceOffset, int bytes) {
        int at = header(link, exposure, action, offset, bytes, 0, action.writes ? bytes : 0);
        if (action.writes) {
            try {
                Blocks.copy(source, sourceOffset, link.frame().segment, at + ACCESS_BYTES, bytes);
            } catch (RuntimeException e) {
                link.retract(at);
                throw e;
            }
        }
    }

    void writeScalar(Link link, int exposure, Action action, long offset, int bytes, long bits) {
        int at = header(link, exposure, action, offset, bytes, 0, action.writes ? bytes : 0);
        if (action.writes) {
            Blocks.store(link.frame().segment, at + ACCESS_BYTES, bytes, bits);
        }
    }

    /** Adds one of {@link AccessRecord}'s flags to the access just written. */
    void flag(Link link, int flag) {
        AccessRecord.addFlag(link.frame().buffer, lastAccess, flag);
    }

    void writeAcknowledgementRequest(Link link) {
        link.append(AcknowledgementRequestEncoder.TEMPLATE_ID, AcknowledgementRequestEncoder.BLOCK_LENGTH);
    }

    /** Writes the next record of {@code operation}, and returns how many of its bytes that covers. */
    int writeNext(Link link, Operation operation) {
        int exposure = operation.route().exposure;
        Action action = operation.action;
        int bytes = (int) operation.bytes;
        if (action == Action.LOCK) {
            int at = link.append(LockEncoder.TEMPLATE_ID, LockEncoder.BLOCK_LENGTH);
            lock.wrap(link.frame().buffer, at)
                    .exposure(exposure)
                    .member((int) operation.offset)
                    .step((short) operation.operand)
                    .exclusive((short) operation.expected);
        } else if (action.kind == Action.Kind.COMPARE_EXCHANGE) {
            int at = link.append(CompareExchangeEncoder.TEMPLATE_ID, CompareExchangeEncoder.BLOCK_LENGTH);
            compareExchange
                    .wrap(link.frame().buffer, at)
                    .exposure(exposure)
                    .displacement(operation.offset)
                    .expected(operation.expected)
                    .replacement(operation.operand)
                    .bytes((short) bytes);
        } else if (operation.scalar) {
            writeScalar(link, exposure, action, operation.offset, bytes, operation.operand);
        } else if (operation.bytes == 0 || (operation.targetShape == null && operation.bytes <= maxSmallBytes(link))) {
            writeAccess(link, exposure, action, operation.offset, operation.source, 0, bytes);
        } else {
            return writePiece(link, operation);
        }
        return bytes;
    }

    /** Writes as much of a large or shaped operation as fits one frame: where it goes, and the packed data. */
    private int writePiece(Link link, Operation operation) {
        boolean fillsFrame = operation.action.writes && link.roomBytes() >= MIN_PIECE_BYTES;
        int room = (fillsFrame ? link.roomBytes() : link.maxBodyBytes()) - PIECE_HEADER_BYTES;
        BlockList list = operation.targetShape == null ? null : operation.targetShape.list;
        return list == null ? writeRuns(link, operation, room) : writeList(link, operation, room, list);
    }

    private int writeRuns(Link link, Operation operation, int room) {
        Action action = operation.action;
        long left = operation.bytes - operation.sentBytes;
        int runs = 0;
        int bytes = 0;
        cursor.seek(operation.targetShape, operation.sentBytes);
        for (long limit; (limit = Math.min(left - bytes, dataRoom(link, action, room, runs + 1, bytes))) > 0; runs++) {
            bytes += step(limit, false);
        }
        int runsAt = appendPiece(link, operation, bytes, runs, RUN_BYTES, 0);
        cursor.seek(operation.targetShape, operation.sentBytes);
        for (int i = 0, done = 0; i < runs; i++) {
            run.wrap(link.frame().buffer, runsAt + i * RUN_BYTES);
            done += step(Math.min(left - done, dataRoom(link, action, room, i + 1, done)), true);
        }
        return bytes;
    }

    private int writeList(Link link, Operation operation, int room, BlockList list) {
        int first = (int) (operation.sentBytes / list.blockBytes);
        int fitting = operation.action.writes
                ? room / (Long.BYTES + list.blockBytes)
                : Math.min(room / Long.BYTES, link.maxBodyBytes() / list.blockBytes);
        int count = Math.min(fitting, list.starts.length - first);
        int bytes = count * list.blockBytes;
        int startsAt = appendPiece(link, operation, bytes, count, Long.BYTES, AccessRecord.LISTED);
        MemorySegment.copy(list.starts, first, link.frame().segment, AccessRecord.LISTED_START, startsAt, count);
        return bytes;
    }

    /** Writes all of a piece but its runs, and returns their place. If the source cannot be read, it leaves no record. */
    private int appendPiece(Link link, Operation operation, int bytes, int runs, int runBytes, int flags) {
        Action action = operation.action;
        int dataAt = PIECE_HEADER_BYTES + runs * runBytes;
        int tailBytes = dataAt - ACCESS_BYTES + (action.writes ? bytes : 0);
        int at = header(link, operation.route().exposure, action, operation.offset, bytes, runs, tailBytes);
        flag(link, flags | (operation.sentBytes + bytes < operation.bytes ? AccessRecord.UNFINISHED : 0));
        if (operation.sentBytes == 0) {
            operation.number = ++lastNumber;
        }
        reach.wrap(link.frame().buffer, at + ACCESS_BYTES)
                .bytes(operation.extent())
                .operation(operation.number);
        if (action.writes) {
            try {
                cursor.copy(
                        operation.localShape,
                        operation.sentBytes,
                        operation.source,
                        0,
                        link.frame().segment,
                        at + dataAt,
                        bytes,
                        true);
            } catch (RuntimeException e) {
                link.retract(at);
                throw e;
            }
        }
        return at + PIECE_HEADER_BYTES;
    }

    /** What a piece of so many runs can take after {@code bytes}. A get's data has the reply's frame to itself. */
    private static int dataRoom(Link link, Action action, int room, int runs, int bytes) {
        int afterRuns = room - runs * RUN_BYTES;
        return ((action.writes || afterRuns < 0 ? afterRuns : link.maxBodyBytes()) - bytes) & -PIECE_ALIGNMENT;
    }

    /** Moves the cursor over one run of at most {@code limit} bytes, and returns its bytes. */
    private int step(long limit, boolean encode) {
        long blockBytes = cursor.blockBytes(limit);
        long blocks = cursor.blocks(blockBytes, limit);
        if (encode) {
            run.start(cursor.offset())
                    .stride(cursor.stride(blockBytes))
                    .blockBytes((int) blockBytes)
                    .blocks((int) blocks);
        }
        cursor.advance(blockBytes, blocks);
        return (int) (blockBytes * blocks);
    }

    private int header(Link link, int exposure, Action action, long offset, int bytes, int runs, int tailBytes) {
        int at = link.append(AccessEncoder.TEMPLATE_ID, ACCESS_BYTES + tailBytes);
        AccessRecord.write(link.frame().buffer, at, exposure, offset, bytes, runs, action.code);
        lastAccess = at;
        return at;
    }
}
