package dev.transom.tools.launch;

import dev.transom.Job;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;

/** Runs one job to its end, says why if it failed, and leaves no process or file behind. */
public final class Launcher {
    private static final Duration CHECK_INTERVAL = Duration.ofMillis(100);

    /** How long a rank that others found gone may take to end, and so to show why. */
    private static final Duration BLAME_PATIENCE = Duration.ofSeconds(2);

    private final JobPlan plan;
    private final Job job;
    private final Ranks ranks = new Ranks();
    private final BitSet gone = new BitSet();
    private volatile boolean signalled;
    private boolean cleanedUp;

    private Launcher(JobPlan plan) {
        this.plan = plan;
        try {
            this.job = Job.create(plan.ranks(), plan.config());
        } catch (IllegalArgumentException e) {
            throw new LaunchException(String.valueOf(e.getMessage()), e);
        }
    }

    /** Returns 0 if every rank exited with 0, and otherwise the status of the first cause. */
    public static int run(JobPlan plan, Program program, List<String> arguments) throws InterruptedException {
        Launcher launcher = new Launcher(plan);
        // The hook stays, and does nothing, once the job is over: removing it would race with a signal.
        Runtime.getRuntime().addShutdownHook(new Thread(launcher::onSignal, "transom-cleanup"));
        try {
            launcher.ranks.start(launcher.job, plan, program.compile(launcher.job.directory()), arguments);
            return launcher.supervise();
        } finally {
            launcher.cleanUp();
        }
    }

    private int supervise() throws InterruptedException {
        int status = 0;
        for (int running = ranks.all().size(); running > 0; ) {
            Optional<Failure> fatal = ranks.outputFailure().or(this::absentee);
            if (fatal.isPresent()) {
                int fatalStatus = endJob(fatal.get());
                return status == 0 ? fatalStatus : status;
            }
            RankProcess ended = ranks.nextEnded(CHECK_INTERVAL);
            if (ended == null) {
                continue;
            }
            running--;
            gone.set(ended.rank());
            Optional<Failure> failure = ended.failure(Duration.ZERO);
            if (failure.isEmpty()) {
                continue;
            }
            if (!plan.keepGoing()) {
                return endJob(firstCause(failure.get()));
            }
            ended.finishOutput();
            tell(failure.get());
            status = status == 0 ? firstCause(failure.get()).status() : status;
        }
        ranks.finishOutput();
        Optional<Failure> lostOutput = ranks.outputFailure();
        return lostOutput.isPresent() ? endJob(lostOutput.get()) : status;
    }

    /** A rank that only lost its peer can end before that peer does, so follow the blame to where it stops. */
    private Failure firstCause(Failure failure) throws InterruptedException {
        BitSet asked = new BitSet();
        Failure cause = failure;
        for (int blamed = cause.blamedRank();
                blamed >= 0 && blamed < ranks.all().size() && !asked.get(blamed);
                blamed = cause.blamedRank()) {
            asked.set(blamed);
            cause = ranks.all().get(blamed).failure(BLAME_PATIENCE).orElse(cause);
        }
        return cause;
    }

    /** Ranks that have come to join would wait out their timeout for one that has ended without coming. */
    private Optional<Failure> absentee() {
        return gone.stream()
                .filter(rank -> !job.hasArrived(rank))
                .limit(1)
                .filter(rank -> ranks.all().stream().anyMatch(other -> job.hasArrived(other.rank())))
                .mapToObj(rank -> new Failure(
                        "rank " + rank + " ended without joining the job, and the others wait for it."
                                + " Every rank must call Transom.run or Transom.join",
                        1))
                .findFirst();
    }

    /** The cause comes after all the ranks' output, where the user looks first. */
    private int endJob(Failure cause) throws InterruptedException {
        cleanUp();
        ranks.finishOutput();
        tell(cause);
        return cause.status();
    }

    private void tell(Failure failure) {
        // Ranks that Ctrl-C ended are no news.
        if (!signalled) {
            ranks.say(failure.message());
        }
    }

    private void onSignal() {
        signalled = true;
        try {
            cleanUp();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private synchronized void cleanUp() throws InterruptedException {
        if (!cleanedUp) {
            cleanedUp = true;
            try (job) {
                ranks.stop();
            }
        }
    }
}
