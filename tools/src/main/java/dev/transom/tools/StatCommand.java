package dev.transom.tools;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.transom.Config;
import dev.transom.RankStatus;
import dev.transom.tools.observe.Table;
import dev.transom.tools.observe.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import picocli.CommandLine.Command;

@Command(name = "stat", description = "Shows your running jobs on this host: traffic, and what each rank waits for.")
final class StatCommand implements Runnable {
    /** Twenty times the interval at which a rank publishes. */
    private static final Duration STALE_AFTER = Duration.ofSeconds(1);

    @Override
    public void run() {
        Config config = JobOptions.environment();
        Instant now = Instant.now();
        List<RankStatus> ranks = RankStatus.ofRunningRanks(config);
        ranks.stream()
                .collect(groupingBy(RankStatus::job, LinkedHashMap::new, toList()))
                .values()
                .forEach(job -> print(job, now));
        if (ranks.isEmpty()) {
            System.out.println("No job of yours is running in " + config.directory() + ".");
        } else if (ranks.stream().anyMatch(rank -> rank.calls() < 0)) {
            System.out.println("Operations through shared memory are counted only in a job that starts with"
                    + " TRANSOM_COUNT_CALLS=true.");
        }
    }

    private static void print(List<RankStatus> job, Instant now) {
        RankStatus first = job.getFirst();
        System.out.println("Job " + first.job() + ": " + job.size() + " of "
                + Text.count(first.ranks(), "rank", "ranks") + " here");
        Table table = new Table(
                "rrrrrrrrl",
                "rank",
                "pid",
                "calls",
                "bytes",
                "ops sent",
                "bytes sent",
                "retransmits",
                "back pressure",
                "state");
        for (RankStatus rank : job) {
            List<String> states = states(rank, now);
            table.add(
                    rank.rank(),
                    rank.pid(),
                    rank.calls() < 0 ? "-" : Text.count(rank.calls()),
                    rank.calls() < 0 ? "-" : Text.bytes(rank.callBytes()),
                    Text.count(rank.operationsSent()),
                    Text.bytes(rank.bytesSent()),
                    Text.count(rank.retransmits()),
                    Text.count(rank.backPressure()),
                    states.getFirst());
            states.stream().skip(1).forEach(state -> table.add("", "", "", "", "", "", "", "", state));
        }
        table.print(System.out);
        System.out.println();
    }

    private static List<String> states(RankStatus rank, Instant now) {
        List<String> states = new ArrayList<>();
        if (rank.publishedAt().plus(STALE_AFTER).isBefore(now)) {
            states.add("silent for " + since(rank.publishedAt(), now) + ": stopped, paused or not polling");
        }
        rank.waits().forEach(wait -> states.add("waiting " + since(wait.since(), now) + " for " + wait.what()));
        return states.isEmpty() ? List.of("running") : states;
    }

    private static String since(Instant then, Instant now) {
        return Text.time(Math.max(0, Duration.between(then, now).toNanos()));
    }
}
