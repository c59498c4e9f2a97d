package dev.transom;

import static dev.transom.Segments.repeated;
import static dev.transom.Segments.zeros;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Starting and ending jobs. */
class JobTest {
    @TempDir
    Path parent;

    @Test
    void aJobHasAnOwnerOnlyDirectoryUntilItCloses() throws IOException {
        try (Job job = Job.create(
                2, Config.builder().directory(parent).transport(Transport.UDP).build())) {
            assertThat(job.directory()).hasParent(parent);
            assertThat(Files.getPosixFilePermissions(job.directory()))
                    .isEqualTo(PosixFilePermissions.fromString("rwx------"));
            assertThat(job.environment(1))
                    .containsAllEntriesOf(Map.of("TRANSOM_RANK", "1", "TRANSOM_SIZE", "2", "TRANSOM_TRANSPORT", "UDP"));
            assertThat(job.hasArrived(0)).isFalse();
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> job.environment(2))
                    .withMessageContaining("no rank 2");
            Files.writeString(job.directory().resolve("left over"), "");
        }
        assertThat(parent).isEmptyDirectory();
    }

    @Test
    void aBadSizeOrDirectoryIsNamed() {
        for (int ranks : new int[] {0, 4097}) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Transom.runLocal(ranks, Config.defaults(), _ -> {}))
                    .withMessageContaining("not " + ranks);
        }
        assertThatThrownBy(() -> Job.create(
                        2, Config.builder().directory(parent.resolve("missing")).build()))
                .isInstanceOf(TransomException.class)
                .hasMessageContaining("missing");
    }

    @Test
    void aProcessThatIsStartedAloneIsAJobOfOne() {
        Config config = Config.builder().directory(parent).build();
        AtomicInteger size = new AtomicInteger();
        Transom.run(config, world -> size.set(world.size()));
        assertThat(size).hasValue(1);

        Transom transom = Transom.join(config);
        Window window = transom.world().allocateWindow(8);
        assertThat(transom.poll()).isZero();
        transom.close();
        transom.close();
        assertThatIllegalStateException().isThrownBy(() -> window.putLong(0, 0, 1));
        assertThatIllegalStateException().isThrownBy(transom.world()::barrier);
        assertThat(parent).isEmptyDirectory();
    }

    @Test
    void whatMainThrowsIsThrownOn() {
        IOException checked = new IOException("checked");
        RuntimeException unchecked = new IllegalStateException("unchecked");
        assertThatThrownBy(() -> Transom.run(_ -> {
                    throw checked;
                }))
                .isInstanceOf(TransomException.class)
                .cause()
                .isSameAs(checked);
        assertThatThrownBy(() -> Transom.run(_ -> {
                    throw unchecked;
                }))
                .isSameAs(unchecked);
    }

    @OnEveryPath
    void aFinishedJobLeavesNoThreadOrFile(Topology topology) {
        Set<Thread> before = Thread.getAllStackTraces().keySet();
        Transom.runLocal(3, topology.config().directory(parent).build(), world -> {
            Window window = world.createWindow(zeros(8));
            world.duplicate().allocateWindow(8);
            window.getLong(0, 0, Request.of("", (request, context) -> {}))
                    .toFuture()
                    .get();
            window.fence();
        });
        assertThat(parent).isEmptyDirectory();
        assertThat(Thread.getAllStackTraces().keySet()).isSubsetOf(before);
    }

    @OnEveryPath
    void ranksAreProcessesThatJoinThroughTheirEnvironment(Topology topology) throws Exception {
        List<ChildJvm> ranks = new ArrayList<>();
        try (Job job = Job.create(3, topology.config().directory(parent).build())) {
            for (int rank = 0; rank < 3; rank++) {
                ranks.add(new ChildJvm(List.of(), job.environment(rank), Counting.class));
            }
            for (ChildJvm rank : ranks) {
                rank.awaitExit(0);
            }
        } finally {
            ranks.forEach(ChildJvm::close);
        }
    }

    static final class Counting {
        public static void main(String[] arguments) {
            Transom.run(world -> {
                Window window = world.allocateWindow(8 * 10_000);
                for (int i = 0; i < 100; i++) {
                    window.accumulate(0, 0, repeated(10_000, 1), DataType.LONG, Op.SUM);
                    window.lock(0, LockMode.EXCLUSIVE);
                    window.getAndAccumulateLong(0, 0, 1, Op.SUM);
                    window.unlock(0);
                }
                window.fence();
                assertThat(List.of(window.getLong(0, 0), window.getLong(0, 8 * 9999)))
                        .containsExactly(600L, 300L);
            });
        }
    }
}
