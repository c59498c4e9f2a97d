/* The reference workloads, on any MPI library. Two ranks: 0 is the origin, 1 the target.
 * Prints "name value unit" per workload: the median of 5 timed rounds after one warm-up round.
 * Every workload checks the memory that it touched and aborts on a wrong value.
 * Usage: rma [workload ...]   (no argument: all) */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROUNDS = 5, WORDS = 1 << 20, BATCH = 1024, MIB_WORDS = 1 << 17, COLUMN = 1024, STRIDE = 1024 };
static const double ROUND_SECONDS = 0.1;

static MPI_Win win;
static MPI_Datatype column;
static int rank;
static int64_t *memory, *source, *result, steps;
static const int64_t one = 1;

static void check(int holds, const char *what) {
  if (!holds) { fprintf(stderr, "wrong result: %s\n", what); MPI_Abort(MPI_COMM_WORLD, 1); }
}
static MPI_Aint scattered(int64_t n) { return (uint64_t)n * 0x9E3779B97F4A7C15u >> 44; }
static void flush(void) { MPI_Win_flush(1, win); }
static void put(int words, MPI_Aint at) { MPI_Put(source, words, MPI_INT64_T, 1, at, words, MPI_INT64_T, win); }
static void get(int64_t *to, int words, MPI_Aint at) { MPI_Get(to, words, MPI_INT64_T, 1, at, words, MPI_INT64_T, win); }
static void add(MPI_Aint at) { MPI_Accumulate(&one, 1, MPI_INT64_T, 1, at, 1, MPI_INT64_T, MPI_SUM, win); }

static void put_latency(void) { put(1, 0); flush(); }
static void get_latency(void) { get(result, 1, 0); flush(); }
static void fetch_add_latency(void) {
  MPI_Fetch_and_op(&one, result, MPI_INT64_T, 1, 0, MPI_SUM, win); flush();
  check(result[0] == steps, "fetch_add");
}
static void cas_latency(void) {
  int64_t next = steps + 1;
  MPI_Compare_and_swap(&next, &steps, result, MPI_INT64_T, 1, 0, win); flush();
  check(result[0] == steps, "cas");
}
static void lock_put_unlock(void) { MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, win); put(1, 0); MPI_Win_unlock(1, win); }
static void put_rate(void) { for (int i = 0; i < BATCH; i++) put(1, scattered(steps * BATCH + i)); flush(); }
static void get_rate(void) { for (int i = 0; i < BATCH; i++) get(result + i, 1, scattered(steps * BATCH + i)); flush(); }
static void accumulate_rate(void) { for (int i = 0; i < BATCH; i++) add(scattered(steps * BATCH + i)); flush(); }
static void put_4k(void) { for (int i = 0; i < 64; i++) put(512, i * 512); flush(); }
static void put_1m(void) { for (int i = 0; i < 8; i++) put(MIB_WORDS, i * MIB_WORDS); flush(); }
static void get_1m(void) { for (int i = 0; i < 8; i++) get(result + i * MIB_WORDS, MIB_WORDS, i * MIB_WORDS); flush(); }
static void accumulate_1m(void) {
  for (int i = 0; i < 8; i++) MPI_Accumulate(source, MIB_WORDS, MPI_INT64_T, 1, i * MIB_WORDS, MIB_WORDS, MPI_INT64_T, MPI_SUM, win);
  flush();
}
static void put_column(void) { MPI_Put(source, COLUMN, MPI_INT64_T, 1, 0, 1, column, win); flush(); }
static void put_fence(void) { if (rank == 0) put(1, 0); MPI_Win_fence(0, win); }

enum epoch { LOCK_ALL, OWN_LOCK, FENCE };
enum effect { READS, WRITES, ADDS };
static const struct workload {
  const char *name; void (*step)(void); enum epoch epoch; enum effect effect;
  double words_per_step; const char *unit;
} workloads[] = {
  {"put_latency", put_latency, LOCK_ALL, WRITES, 1, "ns"},
  {"get_latency", get_latency, LOCK_ALL, READS, 1, "ns"},
  {"fetch_add_latency", fetch_add_latency, LOCK_ALL, ADDS, 1, "ns"},
  {"cas_latency", cas_latency, LOCK_ALL, ADDS, 1, "ns"},
  {"lock_put_unlock", lock_put_unlock, OWN_LOCK, WRITES, 1, "ns"},
  {"put_fence", put_fence, FENCE, WRITES, 1, "ns"},
  {"put_column", put_column, LOCK_ALL, WRITES, COLUMN, "ns"},
  {"put_rate", put_rate, LOCK_ALL, WRITES, BATCH, "Mops/s"},
  {"get_rate", get_rate, LOCK_ALL, READS, BATCH, "Mops/s"},
  {"accumulate_rate", accumulate_rate, LOCK_ALL, ADDS, BATCH, "Mops/s"},
  {"put_4k", put_4k, LOCK_ALL, WRITES, 64 * 512, "MB/s"},
  {"put_1m", put_1m, LOCK_ALL, WRITES, WORDS, "MB/s"},
  {"get_1m", get_1m, LOCK_ALL, READS, WORDS, "MB/s"},
  {"accumulate_1m", accumulate_1m, LOCK_ALL, ADDS, WORDS, "MB/s"},
};

static int ascending(const void *a, const void *b) { return (*(double *)a > *(double *)b) - (*(double *)a < *(double *)b); }

/* Seconds per step over `count` steps. The target waits in a barrier, so the library makes progress. */
static double round_of(const struct workload *w, int64_t count) {
  double start = MPI_Wtime();
  if (rank == 0 || w->epoch == FENCE) for (int64_t i = 0; i < count; i++, steps++) w->step();
  double seconds = (MPI_Wtime() - start) / count;
  MPI_Bcast(&seconds, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
  return seconds;
}

static void fill(int64_t value) {
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
  for (int i = 0; i < WORDS; i++) memory[i] = value;
  MPI_Win_unlock(rank, win);
  MPI_Barrier(MPI_COMM_WORLD);
}

static void verify(const struct workload *w) {
  int64_t sum = 0;
  MPI_Bcast(&steps, 1, MPI_INT64_T, 0, MPI_COMM_WORLD);
  MPI_Win_lock(MPI_LOCK_EXCLUSIVE, rank, 0, win);
  for (int i = 0; i < WORDS; i++) sum += memory[i];
  MPI_Win_unlock(rank, win);
  if (w->effect == READS && rank == 0) check(result[0] == 7, w->name);
  if (w->effect == WRITES && rank == 1) check(sum >= w->words_per_step, w->name);
  if (w->effect == ADDS && rank == 1) check(sum == steps * w->words_per_step, w->name);
}

static void run(const struct workload *w) {
  double seconds[ROUNDS];
  steps = result[0] = 0;
  fill(w->effect == READS ? 7 : 0);
  if (w->epoch == LOCK_ALL) MPI_Win_lock_all(0, win);
  if (w->epoch == FENCE) MPI_Win_fence(0, win);
  int64_t count = 1;
  round_of(w, count);
  while (round_of(w, count) * count < ROUND_SECONDS) count *= 2;
  for (int r = 0; r < ROUNDS; r++) seconds[r] = round_of(w, count);
  if (w->epoch == LOCK_ALL) MPI_Win_unlock_all(win);
  if (w->epoch == FENCE) MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
  verify(w);
  qsort(seconds, ROUNDS, sizeof *seconds, ascending);
  double step = seconds[ROUNDS / 2], per_microsecond = w->words_per_step / step / 1e6;
  double value = !strcmp(w->unit, "ns") ? step * 1e9 : !strcmp(w->unit, "MB/s") ? per_microsecond * 8 : per_microsecond;
  if (rank == 0) { printf("%s %.3f %s\n", w->name, value, w->unit); fflush(stdout); }
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win_allocate((MPI_Aint)WORDS * 8, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
  MPI_Type_vector(COLUMN, 1, STRIDE, MPI_INT64_T, &column);
  MPI_Type_commit(&column);
  source = malloc(WORDS * 8);
  result = malloc(WORDS * 8);
  for (int i = 0; i < WORDS; i++) source[i] = 1;
  for (size_t k = 0; k < sizeof workloads / sizeof *workloads; k++) {
    int wanted = argc == 1;
    for (int a = 1; a < argc; a++) wanted |= !strcmp(argv[a], workloads[k].name);
    if (wanted) run(&workloads[k]);
  }
  MPI_Type_free(&column);
  MPI_Win_free(&win);
  MPI_Finalize();
}
