package dev.transom.tools;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.transom.Communicator;
import dev.transom.Config;
import dev.transom.Op;
import dev.transom.PeerFailedException;
import dev.transom.Transom;
import dev.transom.Window;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What the ranks of these tests run. */
final class TestPrograms {
    private TestPrograms() {}

    /** The arguments of {@code transom run} for one of these programs. */
    static String[] run(String options, Class<?> program, String... arguments) {
        List<String> command = new ArrayList<>(List.of(("run " + options + " -cp .").split(" ", -1)));
        command.add(program.getName());
        command.addAll(List.of(arguments));
        return command.toArray(String[]::new);
    }

    static final class Ring {
        void main() {
            Transom.run(world -> {
                try (Window window = world.allocateWindow(Long.BYTES)) {
                    window.putLong((world.rank() + 1) % world.size(), 0, world.rank());
                    window.fence();
                    System.out.println(world.rank() + " got " + window.memory().get(JAVA_LONG, 0));
                }
            });
        }
    }

    static final class ShowsWhatItWasGiven {
        void main(String[] args) {
            Config config = Config.defaults();
            Transom.run(world -> System.out.println(world.rank() + " " + List.of(args) + " " + IO.readln() + " "
                    + System.getProperty("colour") + " " + config.transport() + " " + config.simulatedHosts() + " "
                    + config.loss()));
        }
    }

    /** Writes long lines a few bytes at a time, all ranks at once. */
    static final class Chatters {
        static final int LINES = 20;
        static final int LENGTH = 20_000;

        void main() {
            Transom.run(world -> {
                String piece = Integer.toString(world.rank()).repeat(100);
                world.barrier();
                for (int written = 0; written < LINES * LENGTH; written += piece.length()) {
                    System.out.print(written > 0 && written % LENGTH == 0 ? "\n" + piece : piece);
                }
            });
        }
    }

    static final class NeverStopsTalking {
        void main() {
            while (true) {
                System.out.println("y");
            }
        }
    }

    /** The last rank ends as the argument says, while the others wait for it. */
    static final class LastRankFails {
        void main(String[] args) {
            Transom.run(world -> {
                showTraces(world, ProcessHandle.current());
                if (world.rank() < world.size() - 1) {
                    world.barrier();
                } else if (args[0].equals("throw")) {
                    // Lets the ranks that only lost their peer end first.
                    Runtime.getRuntime().addShutdownHook(new Thread(() -> pause(Duration.ofMillis(500))));
                    throw new IOException("the real cause");
                } else if (args[0].equals("exit")) {
                    Runtime.getRuntime().halt(7);
                } else if (args[0].equals("hang")) {
                    pause(Duration.ofMinutes(2));
                }
            });
        }
    }

    /** Starts a child process, and then holds out against a polite request to end. */
    static final class Stubborn {
        void main() {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> pause(Duration.ofMinutes(2))));
            Transom.run(world -> {
                showTraces(world, new ProcessBuilder("sleep", "120").start().toHandle());
                pause(Duration.ofMinutes(2));
            });
        }
    }

    static final class Survives {
        void main() {
            Transom.run(world -> {
                try {
                    world.barrier();
                    if (world.rank() == 1) {
                        Runtime.getRuntime().halt(7);
                    }
                    world.allReduce(1, Op.SUM);
                } catch (PeerFailedException lost) {
                    // Long enough for a launcher that does not keep going to end this rank.
                    pause(Duration.ofSeconds(1));
                    System.out.println(world.rank() + " outlived " + lost.rank());
                }
            });
        }
    }

    /** Rank 0 is the one with input. The others exit with the status that the argument gives. */
    static final class OnlyRankZeroJoins {
        void main(String[] args) {
            if (IO.readln() == null) {
                System.exit(Integer.parseInt(args[0]));
            }
            Transom.run(Communicator::barrier);
        }
    }

    /** Prints what must be gone afterwards, a line from each rank in turn: rank, two process ids, job directory. */
    private static void showTraces(Communicator world, ProcessHandle other) {
        Path directory = Path.of(System.getenv("TRANSOM_JOB_DIRECTORY")).toAbsolutePath();
        if (!Files.isDirectory(directory)) {
            throw new IllegalStateException("the job has no directory " + directory);
        }
        world.barrier();
        System.out.println(world.rank() + " " + ProcessHandle.current().pid() + " " + other.pid() + " " + directory);
        world.barrier();
    }

    private static void pause(Duration duration) {
        try {
            Thread.sleep(duration);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
