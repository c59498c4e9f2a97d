package dev.transom;

import static dev.transom.SimulatedWindow.COUNTER;
import static dev.transom.Simulation.oneOf;

import dev.transom.Action.Kind;
import dev.transom.SimulatedOrigin.Pending;
import dev.transom.SimulatedWindow.Area;
import dev.transom.SimulatedWindow.Member;
import java.lang.foreign.MemorySegment;
import java.util.SplittableRandom;
import java.util.function.LongConsumer;

/** Issues random operations, and applies each to the model first. */
final class SimulatedTransfers {
    private final SimulatedOrigin origin;
    private final SimulatedRank rank;
    private final Window window;
    private final SplittableRandom random;
    private final int areaBytes;

    SimulatedTransfers(SimulatedOrigin origin) {
        this.origin = origin;
        rank = origin.rank;
        window = origin.window;
        random = rank.random;
        areaBytes = origin.model.areaBytes;
    }

    void several(int target) {
        for (int left = 1 + random.nextInt(rank.simulation.heavy || random.nextInt(8) == 0 ? 16 : 4);
                left > 0;
                left--) {
            rank.step();
            switch (random.nextInt(10)) {
                case 0, 1 -> scalar(target);
                case 2, 3 -> increment(target);
                case 4 -> origin.awaitAny();
                default -> bulk(target);
            }
        }
    }

    /** Adds one to this origin's signal at the target, perhaps with data. {@code beforeCall} sees the model complete. */
    void signal(int target, Runnable beforeCall) {
        Area area = origin.area(target);
        byte[] data = randomBytes(random.nextBoolean() ? 0 : random.nextInt(areaBytes + 1));
        System.arraycopy(data, 0, area.expected, 0, data.length);
        area.writes++;
        beforeCall.run();
        rank.simulation.count("signals");
        if (random.nextBoolean()) {
            Request<Pending> request = origin.begin(target).newRequest();
            window.putAndSignal(target, area.offset, rank.buffer(data), area.signalOffset, 1, Op.SUM, request);
        } else if (data.length > 0) {
            window.putAndSignal(target, area.offset, rank.buffer(data), area.signalOffset, 1, Op.SUM);
        } else {
            window.signal(target, area.signalOffset, 1, Op.SUM);
        }
    }

    private void bulk(int target) {
        Kind kind = oneOf(random, Kind.PUT, Kind.GET, Kind.ACCUMULATE, Kind.FETCH);
        boolean atomic = kind == Kind.ACCUMULATE || kind == Kind.FETCH;
        DataType type = atomic
                ? oneOf(random, DataType.BYTE, DataType.SHORT, DataType.INT, DataType.LONG, DataType.LONG_LONG)
                : DataType.BYTE;
        Op op = kind == Kind.GET ? Op.NO_OP : !atomic || type == DataType.LONG_LONG ? Op.REPLACE : randomOp();
        int size = type.byteSize();
        boolean shaped = random.nextBoolean();
        int most = areaBytes / size / (shaped ? 2 : 1);
        int elements = random.nextInt(random.nextBoolean() ? most + 1 : Math.min(most + 1, 4));
        SimulatedShape there = shape(shaped, elements, size);
        SimulatedShape here = shape(shaped, elements, size);
        Area area = origin.area(target);
        int start = random.nextInt((areaBytes - there.extent()) / size + 1) * size;

        byte[] given = randomBytes(here.extent());
        byte[] fetched = new byte[here.extent()];
        for (int i = 0; i < elements; i++) {
            int at = start + there.offsets()[i];
            System.arraycopy(area.expected, at, fetched, here.offsets()[i], size);
            combine(op, area.expected, at, given, here.offsets()[i], size);
        }
        area.writes += op == Op.NO_OP ? 0 : 1;

        MemorySegment source = rank.buffer(given);
        MemorySegment result = rank.buffer(new byte[fetched.length]);
        Pending pending = origin.begin(target);
        if (kind == Kind.GET || kind == Kind.FETCH) {
            pending.whenDone =
                    () -> rank.require(result.mismatch(MemorySegment.ofArray(fetched)) < 0, "a fetch is wrong");
        }
        rank.simulation.count((shaped ? "shaped " : "contiguous ") + kind);
        Bulk call = new Bulk(kind, target, area.offset + start, source, result, type, op);
        if (random.nextBoolean()) {
            if (!Checks.isConfined(source) && !Checks.isConfined(result)) {
                pending.inCallback = request -> {
                    pending.whenDone.run();
                    source.fill((byte) -1);
                };
            }
            if (shaped) {
                call.issue(window, there.shape(), here.shape(), pending.newRequest());
            } else {
                call.issue(window, pending.newRequest());
            }
        } else {
            if (shaped) {
                call.issue(window, there.shape(), here.shape());
            } else {
                call.issue(window);
            }
            source.fill((byte) -1);
        }
    }

    private record Bulk(
            Kind kind, int target, long at, MemorySegment source, MemorySegment result, DataType type, Op op) {
        void issue(Window window) {
            switch (kind) {
                case PUT -> window.put(target, at, source);
                case GET -> window.get(target, at, result);
                case ACCUMULATE -> window.accumulate(target, at, source, type, op);
                default -> window.getAndAccumulate(target, at, source, result, type, op);
            }
        }

        void issue(Window window, Request<Pending> request) {
            switch (kind) {
                case PUT -> window.put(target, at, source, request);
                case GET -> window.get(target, at, result, request);
                case ACCUMULATE -> window.accumulate(target, at, source, type, op, request);
                default -> window.getAndAccumulate(target, at, source, result, type, op, request);
            }
        }

        void issue(Window window, Shape there, Shape here) {
            switch (kind) {
                case PUT -> window.put(target, at, there, source, here);
                case GET -> window.get(target, at, there, result, here);
                case ACCUMULATE -> window.accumulate(target, at, there, source, here, type, op);
                default -> window.getAndAccumulate(target, at, there, source, result, here, type, op);
            }
        }

        void issue(Window window, Shape there, Shape here, Request<Pending> request) {
            switch (kind) {
                case PUT -> window.put(target, at, there, source, here, request);
                case GET -> window.get(target, at, there, result, here, request);
                case ACCUMULATE -> window.accumulate(target, at, there, source, here, type, op, request);
                default -> window.getAndAccumulate(target, at, there, source, result, here, type, op, request);
            }
        }
    }

    private void scalar(int target) {
        rank.simulation.count("scalar operations");
        Area area = origin.area(target);
        int size = oneOf(random, Integer.BYTES, Long.BYTES);
        boolean wide = size == Long.BYTES;
        int start = random.nextInt(areaBytes / size) * size;
        long at = area.offset + start;
        long old = load(area.expected, start, size);
        byte[] given = randomBytes(size);
        long value = load(given, 0, size);
        long guess = old ^ random.nextInt(2);
        Kind kind = oneOf(random, Kind.PUT, Kind.GET, Kind.ACCUMULATE, Kind.FETCH, Kind.COMPARE_EXCHANGE);
        Op op = switch (kind) {
            case PUT -> Op.REPLACE;
            case GET -> Op.NO_OP;
            case COMPARE_EXCHANGE -> guess == old ? Op.REPLACE : Op.NO_OP;
            default -> randomOp();
        };
        combine(op, area.expected, start, given, 0, size);
        area.writes++;
        if (kind == Kind.PUT && wide) {
            window.putLong(target, at, value);
        } else if (kind == Kind.PUT) {
            window.putInt(target, at, (int) value);
        } else if (kind == Kind.ACCUMULATE && wide) {
            window.accumulateLong(target, at, value, op);
        } else if (kind == Kind.ACCUMULATE) {
            window.accumulateInt(target, at, (int) value, op);
        } else {
            long seen = switch (kind) {
                case GET -> wide ? window.getLong(target, at) : window.getInt(target, at);
                case FETCH ->
                    wide
                            ? window.getAndAccumulateLong(target, at, value, op)
                            : window.getAndAccumulateInt(target, at, (int) value, op);
                default ->
                    wide
                            ? window.compareAndExchangeLong(target, at, guess, value)
                            : window.compareAndExchangeInt(target, at, (int) guess, (int) value);
            };
            rank.require(seen == old, "a scalar fetch is wrong");
        }
    }

    /** Adds one to the counter that all ranks share. */
    private void increment(int target) {
        int form = random.nextInt(5);
        long guess = form == 0 ? window.getLong(target, COUNTER) : 0;
        LongConsumer ticket = drawTicket(target);
        if (form == 0) {
            if (window.compareAndExchangeLong(target, COUNTER, guess, guess + 1) == guess) {
                ticket.accept(guess);
            } else {
                origin.area(target).increments--;
            }
        } else if (form == 1) {
            ticket.accept(window.getAndAccumulateLong(target, COUNTER, 1, Op.SUM));
        } else if (form == 2) {
            window.accumulate(target, COUNTER, MemorySegment.ofArray(new long[] {1}), DataType.LONG, Op.SUM);
        } else {
            Pending pending = origin.begin(target);
            incrementInChain(pending, pending.newRequest(), ticket);
        }
    }

    /** Its callback may use the request again. */
    private void incrementInChain(Pending pending, Request<Pending> request, LongConsumer ticket) {
        pending.inCallback = done -> {
            ticket.accept(done.longValue());
            if (random.nextBoolean() && !origin.model.members[origin.self].closing) {
                rank.simulation.count("requests reused by their callback");
                Pending next = origin.beginInCallback(pending.target);
                incrementInChain(next, next.reusing(done), drawTicket(next.target));
            }
        };
        window.getAndAccumulateLong(pending.target, COUNTER, 1, Op.SUM, request);
    }

    /** Counts an increment, and returns the check of the value that it fetches. */
    private LongConsumer drawTicket(int target) {
        rank.simulation.count("increments of a shared counter");
        Member member = origin.model.members[target];
        long least = member.incrementsDone();
        member.areas[origin.self].increments++;
        return ticket -> {
            rank.require(ticket >= least && ticket < member.increments(), "a counter had a value out of its time");
            rank.require(!member.tickets.get((int) ticket), "two increments fetched the same value");
            member.tickets.set((int) ticket);
        };
    }

    private SimulatedShape shape(boolean shaped, int elements, int size) {
        return shaped ? SimulatedShape.random(random, elements, size) : SimulatedShape.contiguous(elements, size);
    }

    private Op randomOp() {
        return oneOf(random, Op.SUM, Op.SUM, Op.BIT_XOR, Op.MAX, Op.REPLACE, Op.NO_OP);
    }

    private byte[] randomBytes(int length) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        return bytes;
    }

    private static void combine(Op op, byte[] target, int at, byte[] source, int from, int size) {
        if (op == Op.REPLACE) {
            System.arraycopy(source, from, target, at, size);
        } else if (op != Op.NO_OP) {
            long old = load(target, at, size);
            long given = load(source, from, size);
            long result = op == Op.SUM ? old + given : op == Op.MAX ? Math.max(old, given) : old ^ given;
            for (int i = 0; i < size; i++) {
                target[at + i] = (byte) (result >> (8 * i));
            }
        }
    }

    private static long load(byte[] bytes, int at, int size) {
        long value = bytes[at + size - 1];
        for (int i = size - 2; i >= 0; i--) {
            value = (value << 8) | (bytes[at + i] & 0xFF);
        }
        return value;
    }
}
