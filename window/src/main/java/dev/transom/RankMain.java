package dev.transom;

/** The program of one rank. */
@FunctionalInterface
public interface RankMain {
    /** Runs the rank. If this throws, the rank has failed, and whatever waits on it throws too. */
    void run(Communicator world) throws Exception;
}
