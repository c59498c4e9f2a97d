package dev.transom.tools;

import static dev.transom.tools.CommandRun.transom;
import static org.assertj.core.api.Assertions.assertThat;

import dev.transom.tools.CommandRun.Result;
import dev.transom.tools.bench.Workload;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BenchTest {
    @TempDir
    Path folder;

    @Test
    void everyWorkloadGivesOneRowOfNameValueAndUnitInAnyLocale() throws Exception {
        List<String> rows = transom(
                        folder, "bench", "--format", "tsv", "--round-ms", "1", "--jvm-option", "-Duser.language=de")
                .lines();

        assertThat(rows).allMatch(row -> row.matches("\\w+\t\\d+\\.\\d{3}\t(ns|Mops/s|MB/s)"));
        assertThat(rows.stream().map(row -> row.substring(0, row.indexOf('\t'))))
                .containsExactlyElementsOf(
                        Arrays.stream(Workload.values()).map(Workload::label).toList());
    }

    @Test
    void theSweepTimesAndChecksEachOperationOfTheNamedSize() throws Exception {
        List<String> rows = transom(
                        folder,
                        "bench --sweep -n 3 --format tsv --round-ms 1 put_strided/100/ GET_heap/5000 all_to_all/8/"
                                .split(" ", -1))
                .lines();

        assertThat(rows.stream().map(row -> row.substring(0, row.indexOf('\t'))))
                .containsExactly("all_to_all/8", "put_strided/100", "get_heap/5000");
    }

    @Test
    void percentilesFollowTheirWorkloadInRisingOrder() throws Exception {
        List<String[]> rows =
                transom(folder, "bench --percentiles --format tsv --round-ms 1 put_fence".split(" ", -1))
                        .lines()
                        .stream()
                        .skip(1)
                        .map(row -> row.split("\t", -1))
                        .toList();

        assertThat(rows.stream().map(row -> row[0]))
                .containsExactly("put_fence/p50", "put_fence/p99", "put_fence/p99.9", "put_fence/max");
        assertThat(rows.stream().map(row -> Double.valueOf(row[1]))).isSorted().allMatch(ns -> ns > 0);
    }

    @Test
    void namedWorkloadsRunOverUdpAndTheLossIsShown() throws Exception {
        Result result = transom(
                folder, "bench --transport udp --loss 0.05 --round-ms 10 get_busy_target CAS_latency".split(" ", -1));

        assertThat(result.err()).containsPattern("[1-9]\\d* dropped");
        assertThat(result.out().lines())
                .satisfiesExactly(
                        heading -> assertThat(heading).startsWith("Transport udp"),
                        row -> assertThat(row).startsWith("cas_latency "),
                        row -> assertThat(row).startsWith("get_busy_target "));
        assertThat(result.status()).isZero();
    }
}
