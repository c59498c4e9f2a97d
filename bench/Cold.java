import dev.transom.Op;
import dev.transom.Transom;
import dev.transom.Window;

/** Times the first thousands of fetch-and-adds of a fresh JVM. Run it as `transom run -n 2 bench/Cold.java`. */
void main() {
    Transom.run(world -> {
        try (Window window = world.allocateWindow(8)) {
            long done = 0;
            for (long until = 1; until <= 1_000_000; until *= until == 1 ? 1000 : 10) {
                long first = done;
                long startNs = System.nanoTime();
                for (; done < until; done++) {
                    if (world.rank() == 0 && window.getAndAccumulateLong(1, 0, 1, Op.SUM) != done) {
                        throw new IllegalStateException("wrong result at operation " + done);
                    }
                }
                double eachUs = (System.nanoTime() - startNs) / 1e3 / (done - first);
                if (world.rank() == 0) {
                    IO.println("operations %,d to %,d: %,.3f us each".formatted(first + 1, done, eachUs));
                }
            }
            window.fence();
        }
    });
}
