package dev.transom.transport.host;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Shields file work from interrupts, which close a {@code FileChannel} in mid-call and stop Aeron's agents for good. */
public final class Uninterrupted {
    private Uninterrupted() {}

    /** Runs {@code work} on a thread that nobody else knows, and waits until that thread has ended. */
    public static void run(Runnable work) {
        try {
            Thread.Builder threads = Thread.ofPlatform().name("transom-setup").daemon();
            CompletableFuture.runAsync(work, task -> join(threads.start(task))).join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }

    /** Waits for {@code thread} to end. An interrupt stays pending. */
    public static void join(Thread thread) {
        boolean interrupted = false;
        while (thread.isAlive()) {
            try {
                thread.join();
            } catch (InterruptedException e) {
                interrupted = true;
            }
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }
}
