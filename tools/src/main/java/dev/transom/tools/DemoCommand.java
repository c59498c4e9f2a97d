package dev.transom.tools;

import dev.transom.Config;
import dev.transom.Transport;
import dev.transom.tools.launch.JobPlan;
import dev.transom.tools.launch.Launcher;
import dev.transom.tools.launch.Programs;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

@Command(name = "demo", description = "Runs examples on separate JVMs over Aeron UDP. Each checks its own result.")
final class DemoCommand implements Callable<Integer> {
    private static final List<Act> ACTS = List.of(
            new Act("A stencil on four JVMs, which put their edge rows into each other's memory", 4, "stencil"),
            new Act(
                    "An exchange and a trader, which put orders and the book into each other's memory",
                    2,
                    "orderbook"));

    private record Act(String title, int ranks, String example, List<String> arguments) {
        Act(String title, int ranks, String example, String... arguments) {
            this(title, ranks, example, List.of(arguments));
        }

        String commandLine() {
            return "transom run -n %d --transport udp %s %s"
                    .formatted(ranks, example, String.join(" ", arguments))
                    .strip();
        }
    }

    @Override
    public Integer call() throws InterruptedException {
        JobOptions options = new JobOptions();
        options.transport = Transport.UDP;
        Config config = options.config();
        for (Act act : ACTS) {
            System.out.printf("%s, over Aeron UDP%n$ %s%n", act.title(), act.commandLine());
            JobPlan plan = new JobPlan(act.ranks(), config, List.of(), false, true);
            int status = Launcher.run(plan, Programs.named(act.example(), null), act.arguments());
            if (status != 0) {
                return status;
            }
            System.out.println();
        }
        System.out.println("Next: 'transom run' lists the examples, and 'transom bench' measures this machine.");
        return 0;
    }
}
