package dev.transom.tools;

import dev.transom.Config;
import dev.transom.Op;
import dev.transom.Transom;
import dev.transom.Window;
import java.time.Duration;

/**
 * Loads the classes that a launcher and its ranks need, so that the JVM can archive them as it exits. The script runs
 * this after a build. Loading and verifying classes is otherwise about half of what a short job costs.
 */
final class Rehearsal {
    private static final Duration DEADLINE = Duration.ofSeconds(10);

    private Rehearsal() {}

    public static void main(String[] args) throws InterruptedException {
        Main.commandLine().parseArgs("run", "-n", "3", "--transport", "udp", "stencil");
        Thread job = Thread.ofPlatform().daemon().start(Rehearsal::useBothPaths);
        job.join(DEADLINE);
        System.exit(0);
    }

    private static void useBothPaths() {
        Transom.runLocal(3, Config.builder().simulatedHosts(2).build(), world -> {
            try (Window window = world.allocateWindow(Long.BYTES)) {
                int next = (world.rank() + 1) % world.size();
                window.putLong(next, 0, 1);
                window.fence();
                world.allReduce(window.getAndAccumulateLong(next, 0, 1, Op.SUM), Op.SUM);
            }
        });
    }
}
