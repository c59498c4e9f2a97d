package dev.transom.transport;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class RankDirectoryTest {
    @Property(seed = "1", tries = 300)
    void theDirectoryAgreesWithALinearSearch(@ForAll("hostIds") List<Long> ids) {
        RankDirectory directory =
                new RankDirectory(ids.stream().mapToLong(Long::longValue).toArray());
        List<Long> hosts = ids.stream().distinct().toList();
        assertThat(directory.ranks()).isEqualTo(ids.size());
        assertThat(directory.hosts()).isEqualTo(hosts.size());
        for (int rank = 0; rank < ids.size(); rank++) {
            Long id = ids.get(rank);
            assertThat(directory.hostOf(rank)).isEqualTo(hosts.indexOf(id));
            assertThat(directory.ranksOn(hosts.indexOf(id)))
                    .isEqualTo(IntStream.range(0, ids.size())
                            .filter(other -> ids.get(other).equals(id))
                            .toArray());
        }
    }

    @Provide
    Arbitrary<List<Long>> hostIds() {
        return Arbitraries.oneOf(Arbitraries.longs(), Arbitraries.of(-1L, 0L, 1L << 32, Long.MIN_VALUE, Long.MAX_VALUE))
                .list()
                .ofMinSize(1)
                .ofMaxSize(40);
    }
}
