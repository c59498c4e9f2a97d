package dev.transom.tools.launch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Gives each rank its own share of the cores. Left alone, Linux may keep two ranks that wake each other on one core
 * while another idles, which halves their speed or worse.
 */
final class Binding {
    private static final Path TASKSET = Path.of("/usr/bin/taskset");
    private static final String ALLOWED = "Cpus_allowed_list:";

    private final List<Integer> cores;
    private final int ranks;

    Binding(List<Integer> cores, int ranks) {
        this.cores = cores;
        this.ranks = ranks;
    }

    /** Over the cores that this process may use. It binds nothing where that is not wanted or not possible. */
    static Binding of(JobPlan plan) {
        List<Integer> allowed = List.of();
        if (plan.bound() && Files.isExecutable(TASKSET)) {
            try (Stream<String> status = Files.lines(Path.of("/proc/self/status"))) {
                allowed = status.filter(line -> line.startsWith(ALLOWED))
                        .flatMap(line -> parse(line.substring(ALLOWED.length())).stream())
                        .toList();
            } catch (IOException e) {
                throw new LaunchException("cannot tell which cores there are, so try --no-bind: " + e, e);
            }
        }
        // Under a container's quota the cores are shared with others, and only the kernel knows which are free.
        return new Binding(
                allowed.size() == Runtime.getRuntime().availableProcessors() ? allowed : List.of(), plan.ranks());
    }

    /** Reads a list such as {@code 0-3,8}. */
    static List<Integer> parse(String list) {
        return Stream.of(list.strip().split(",", -1))
                .map(range -> range.split("-", -1))
                .flatMap(ends -> IntStream.rangeClosed(
                                Integer.parseInt(ends[0]), Integer.parseInt(ends[ends.length - 1]))
                        .boxed())
                .toList();
    }

    /** The command that starts {@code rank}, given one that starts with {@code java}. */
    List<String> apply(int rank, List<String> java) {
        if (ranks < 2 || ranks > cores.size()) {
            return java;
        }
        String share = cores.subList(cores.size() * rank / ranks, cores.size() * (rank + 1) / ranks).stream()
                .map(String::valueOf)
                .collect(Collectors.joining(","));
        // A JVM that saw only its share would take the machine for crowded, and pick another collector.
        List<String> bound = new ArrayList<>(
                List.of(TASKSET.toString(), "-c", share, java.getFirst(), "-XX:ActiveProcessorCount=" + cores.size()));
        bound.addAll(java.subList(1, java.size()));
        return bound;
    }
}
