package dev.transom.tools.observe.check;

import static dev.transom.LockMode.EXCLUSIVE;
import static dev.transom.LockMode.SHARED;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.transom.Communicator;
import dev.transom.DataType;
import dev.transom.Op;
import dev.transom.Request;
import dev.transom.Shape;
import dev.transom.Window;
import java.lang.foreign.MemorySegment;

/** Planted races among three ranks on the word at {@link #DATA} of rank 2, each with the least change that cures it. */
enum Race {
    NO_FENCE((world, window, cured) -> {
        on(world, 0, () -> write(window));
        when(cured, window::fence);
        on(world, 1, () -> read(window));
    }),
    BARRIER_WITHOUT_FLUSH((world, window, cured) -> {
        on(world, 0, () -> write(window));
        window.flush(cured ? 2 : 1);
        world.barrier();
        on(world, 1, () -> read(window));
    }),
    FLUSH_AFTER_THE_COLLECTIVE((world, window, cured) -> {
        on(world, 0, () -> write(window));
        when(cured, window::flushAll);
        world.allReduce(1, Op.SUM);
        window.flushAll();
        on(world, 1, () -> read(window));
        world.barrier();
    }),
    FENCE_OF_ANOTHER_WINDOW((world, window, cured) -> {
        Window other = world.allocateWindow(8);
        on(world, 0, () -> write(window));
        (cured ? window : other).fence();
        on(world, 1, () -> write(window));
    }),
    COLLECTIVE_OF_OTHER_RANKS((world, window, cured) -> {
        Communicator part = world.split(world.rank() == (cured ? 2 : 1) ? 1 : 0, -world.rank());
        on(world, 0, () -> write(window));
        window.flushAll();
        part.barrier(Request.create()).await();
        on(world, 1, () -> read(window));
    }),
    OVERWRITING_WHAT_IS_BEING_READ((world, window, cured) -> {
        on(world, 0, () -> window.get(2, Race.DATA, word()));
        when(cured, window::flushAll);
        world.barrier();
        on(world, 1, () -> write(window));
    }),
    WRITERS_UNDER_SHARED_LOCKS((world, window, cured) -> {
        window.lock(2, cured && world.rank() == 0 ? EXCLUSIVE : SHARED);
        when(world.rank() < 2, () -> write(window));
        window.unlock(2);
    }),
    LOCK_ALL_AGAINST_A_LOCK((world, window, cured) -> {
        on(world, 0, () -> {
            window.lock(2, cured ? EXCLUSIVE : SHARED);
            write(window);
            window.unlock(2);
        });
        on(world, 1, () -> {
            window.lockAll();
            read(window);
            window.unlockAll();
        });
    }),
    LOCKS_OF_DIFFERENT_RANKS((world, window, cured) -> {
        int locked = cured ? 2 : world.rank();
        window.lock(locked, EXCLUSIVE);
        when(world.rank() < 2, () -> write(window));
        window.flush(2);
        window.unlock(locked);
    }),
    TWO_ORIGINS_IN_ONE_EXPOSURE((world, window, cured) -> {
        for (int[] origins : cured ? new int[][] {{0}, {1}} : new int[][] {{0, 1}}) {
            on(world, 2, () -> {
                window.post(origins);
                window.awaitComplete();
            });
        }
        when(world.rank() < 2, () -> {
            window.start(2);
            write(window);
            window.complete();
        });
    }),
    DATA_AFTER_ITS_SIGNAL((world, window, cured) -> {
        on(world, 0, () -> {
            when(cured, () -> write(window));
            window.signal(2, Race.FLAG, 1, Op.SUM);
            when(!cured, () -> write(window));
        });
        on(world, 2, () -> {
            window.waitUntilAny(new long[] {0, Race.FLAG}, flag -> flag == 1);
            window.putLong(2, Race.FLAG, 0);
            window.signal(1, Race.FLAG, 1, Op.SUM);
        });
        on(world, 1, () -> {
            window.waitUntil(Race.FLAG, flag -> flag == 1);
            read(window);
        });
    }),
    SIGNAL_TO_ANOTHER_TARGET((world, window, cured) -> {
        on(world, 0, () -> {
            window.putAndSignal(2, Race.DATA, word(), Race.FLAG, 1, Op.SUM);
            when(cured, () -> window.flush(2));
            window.signal(1, Race.FLAG, 1, Op.SUM);
        });
        on(world, 1, () -> {
            window.waitUntil(Race.FLAG, flag -> flag == 1);
            read(window);
        });
    }),
    ATOMIC_FLAG_WITHOUT_FLUSH((world, window, cured) -> {
        on(world, 0, () -> {
            write(window);
            when(cured, () -> window.flush(2));
            window.accumulateLong(2, Race.FLAG, 1, Op.REPLACE);
        });
        on(world, 1, () -> {
            long[] flag = new long[1];
            while (flag[0] == 0) {
                window.getAndAccumulate(2, Race.FLAG, word(), MemorySegment.ofArray(flag), DataType.LONG, Op.NO_OP);
                window.flush(2);
            }
            read(window);
        });
    }),
    WRITE_AFTER_RELEASING_A_SPIN_LOCK((world, window, cured) -> when(world.rank() < 2, () -> {
        while (window.compareAndExchangeLong(1, Race.FLAG, 0, 1) != 0) {
            Thread.onSpinWait();
        }
        window.put(2, Race.DATA, word(), Request.create()).await();

        window.accumulateLong(1, Race.FLAG, 0, Op.REPLACE);
        when(!cured, () -> write(window));
    })),
    PUT_AMONG_ACCUMULATES((world, window, cured) -> {
        on(world, 0, () -> window.accumulateLong(2, Race.DATA, 1, Op.SUM));
        on(world, 1, cured ? () -> window.getAndAccumulateLong(2, Race.DATA, 1, Op.SUM) : () -> write(window));
    }),
    READING_BACK_ANOTHER_WORD((world, window, cured) -> {
        on(world, 0, () -> {
            write(window);
            window.getLong(2, cured ? Race.DATA : Race.FLAG);
        });
        world.barrier();
        on(world, 1, () -> read(window));
    }),
    SHAPES_THAT_OVERLAP_AND_DO_NOT_MERELY_TOUCH((world, window, cured) -> {
        Shape descending = Shape.indexed(new long[] {40, 24, cured ? 16 : Race.DATA, 8}, new long[] {8, 0, 8, 0});
        MemorySegment source = MemorySegment.ofArray(new long[2]);
        on(world, 0, () -> window.put(2, 8, Shape.strided(2, 8, 24), source, Shape.contiguous(16)));
        on(world, 1, () -> window.put(2, 0, descending, source, Shape.contiguous(16)));
        on(world, 2, () -> window.put(2, Race.DATA + 4, source.asSlice(0, 0)));
    }),
    A_PUT_THAT_IS_NOT_REFUSED((world, window, cured) -> {
        on(world, 0, () -> write(window));
        on(world, 1, () -> {
            assertThatThrownBy(() -> window.put(2, 0, MemorySegment.ofArray(new long[99])))
                    .isInstanceOf(IndexOutOfBoundsException.class);
            when(!cured, () -> write(window));
        });
    });

    static final long DATA = 32;
    private static final long FLAG = 56;

    interface Program {
        void run(Communicator world, Window window, boolean cured);
    }

    @SuppressWarnings("ImmutableEnumChecker") // None has state.
    final Program program;

    Race(Program program) {
        this.program = program;
    }

    private static void on(Communicator world, int rank, Runnable work) {
        when(world.rank() == rank, work);
    }

    private static void when(boolean condition, Runnable work) {
        if (condition) {
            work.run();
        }
    }

    private static void write(Window window) {
        window.putLong(2, DATA, 1);
    }

    private static void read(Window window) {
        window.getLong(2, DATA);
    }

    private static MemorySegment word() {
        return MemorySegment.ofArray(new long[1]);
    }
}
