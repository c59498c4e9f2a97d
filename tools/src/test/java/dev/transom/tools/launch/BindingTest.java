package dev.transom.tools.launch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BindingTest {
    private static final List<String> JAVA = List.of("java", "Main");

    @Test
    void ranksShareOutAllTheAllowedCores() {
        Binding binding = new Binding(Binding.parse("\t0-2,8,10-12"), 3);

        assertThat(IntStream.range(0, 3)
                        .mapToObj(rank -> binding.apply(rank, JAVA).get(2)))
                .containsExactly("0,1", "2,8", "10,11,12");
        assertThat(binding.apply(0, JAVA)).endsWith("java", "-XX:ActiveProcessorCount=7", "Main");
    }

    @Test
    void aLoneRankAndMoreRanksThanCoresAreLeftToTheKernel() {
        assertThat(new Binding(List.of(0, 1), 1).apply(0, JAVA)).isEqualTo(JAVA);
        assertThat(new Binding(List.of(0, 1), 3).apply(2, JAVA)).isEqualTo(JAVA);
    }
}
