package dev.transom;

/** The three ways in which the ranks of a test reach each other. */
enum Topology {
    DIRECT,
    UDP,
    /** Ranks of equal parity share memory, and the others use UDP. */
    MIXED;

    Config.Builder config() {
        return Config.builder()
                .transport(this == UDP ? Transport.UDP : Transport.AUTO)
                .simulatedHosts(this == MIXED ? 2 : 1);
    }

    TestJob job(int ranks) {
        return TestJob.of(ranks, config().build());
    }

    void run(int ranks, RankMain main) {
        job(ranks).run(main);
    }
}
