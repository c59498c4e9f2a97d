package dev.transom;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Bruck's all-to-all: a piece that must go d places takes channel k if d has bit k. */
final class AllToAll extends Collective {
    private final Pieces outgoing;
    private final Pieces incoming;
    private final boolean equal;

    /** By the distance that each goes in all. */
    private final MemorySegment[] travelling;

    private MemorySegment lengthsHeard = Operation.NONE;

    AllToAll(
            Group group,
            MemorySegment source,
            long @Nullable [] sourceSizes,
            MemorySegment result,
            long @Nullable [] resultSizes) {
        super(group);
        equal = sourceSizes == null;
        if (equal && source.byteSize() % group.size != 0) {
            throw new IllegalArgumentException(
                    "the source's " + source.byteSize() + " bytes do not divide among " + group.size + " ranks");
        }
        outgoing = new Pieces(group.size, source.byteSize() / group.size, sourceSizes);
        incoming = new Pieces(group.size, source.byteSize() / group.size, resultSizes);
        Checks.requireReadable(source, "source");
        Checks.requireSize(source, outgoing.totalBytes(), "source");
        Checks.requireWritable(result, "result");
        Checks.requireSize(result, incoming.totalBytes(), "result");
        Checks.requireApart(source, result);
        this.source = source;
        this.result = result;
        travelling = new MemorySegment[group.size];
        signature.set(Call.ALL_TO_ALL, group.self, Signature.NO_ROOT, equal ? source.byteSize() : Signature.VARYING);
    }

    @Override
    long inlineBytes() {
        return equal ? inlineIfSmall(outgoing.totalBytes()) : NOT_INLINE;
    }

    @Override
    void conclude(Agreement agreement) {
        agreement.collect(outgoing.start(group.self), incoming, result);
    }

    /** Each round is two steps: the pieces' lengths, unless they are equal, and then the pieces. */
    @Override
    boolean plan(int step, Exchange exchange) {
        if (step == 0) {
            Arrays.setAll(travelling, distance -> outgoing.slice(source, group.at(distance)));
            landingPlace(0, travelling[0].byteSize()).copyFrom(travelling[0]);
        }
        int round = step / 2;
        if (round == group.rounds) {
            return false;
        }
        exchange.on(round);
        if (step % 2 == 1) {
            planPieces(round, exchange);
        } else if (!equal) {
            long[] lengths =
                    Arrays.stream(travelling).mapToLong(MemorySegment::byteSize).toArray();
            lengthsHeard = scratch((long) lengths.length * Long.BYTES);
            exchange.send(MemorySegment.ofArray(lengths), 0, lengthsHeard.byteSize());
            exchange.receive(lengthsHeard, 0, lengthsHeard.byteSize());
        }
        return true;
    }

    private void planPieces(int round, Exchange exchange) {
        for (int distance = 1; distance < group.size; distance++) {
            if ((distance >> round & 1) != 0) {
                exchange.send(travelling[distance], 0, travelling[distance].byteSize());
                long bytes = equal ? incoming.bytes(0) : lengthsHeard.getAtIndex(JAVA_LONG, distance);
                travelling[distance] = distance >> round == 1 ? landingPlace(distance, bytes) : scratch(bytes);
                exchange.receive(travelling[distance], 0, bytes);
            }
        }
    }

    /** A piece of the wrong size is still taken in, so that the other ranks can finish. */
    private MemorySegment landingPlace(int distance, long bytes) {
        int sender = group.at(-distance);
        if (bytes == incoming.bytes(sender)) {
            return incoming.slice(result, sender);
        }
        failure = new TransomException("mismatched allToAll: rank " + sender + " sent " + bytes + " bytes, but rank "
                + group.self + " expected " + incoming.bytes(sender));
        return scratch(bytes);
    }
}
