/* The collectives of `transom bench --sweep` on MPI. Prints "name/bytes nanoseconds ns" for the best of five rounds. */
#include "common.h"
#include <string.h>

enum { ROUNDS = 5 };
enum collective { BARRIER, BROADCAST, REDUCE, ALL_REDUCE, SCAN, GATHER, ALL_GATHER, SCATTER, ALL_TO_ALL, COUNT };
static const char *NAMES[] = {"barrier", "broadcast", "reduce", "all_reduce", "scan",
                              "gather", "all_gather", "scatter", "all_to_all"};
static const int SIZES[] = {8, 100, 5000, 300000, 64 << 20};
static char *source, *result;

static void call(enum collective which, int bytes) {
  MPI_Comm world = MPI_COMM_WORLD;
  switch (which) {
    case BROADCAST: MPI_Bcast(rank == 0 ? source : result, bytes, MPI_BYTE, 0, world); break;
    case REDUCE: MPI_Reduce(source, result, bytes / 4, MPI_INT, MPI_MAX, 0, world); break;
    case ALL_REDUCE: MPI_Allreduce(source, result, bytes / 4, MPI_INT, MPI_MAX, world); break;
    case SCAN: MPI_Scan(source, result, bytes / 4, MPI_INT, MPI_MAX, world); break;
    case GATHER: MPI_Gather(source, bytes, MPI_BYTE, result, bytes, MPI_BYTE, 0, world); break;
    case ALL_GATHER: MPI_Allgather(source, bytes, MPI_BYTE, result, bytes, MPI_BYTE, world); break;
    case SCATTER: MPI_Scatter(source, bytes, MPI_BYTE, result, bytes, MPI_BYTE, 0, world); break;
    case ALL_TO_ALL: MPI_Alltoall(source, bytes, MPI_BYTE, result, bytes, MPI_BYTE, world); break;
    default: MPI_Barrier(world);
  }
}

/* Rank r contributes bytes of value r + 1. */
static void check(enum collective which, int bytes) {
  int gathers = which == GATHER || which == ALL_GATHER || which == ALL_TO_ALL;
  int gets_nothing = which == BARRIER || (rank == 0 ? which == BROADCAST : which == REDUCE || which == GATHER);
  long length = gets_nothing ? 0 : (long)bytes * (gathers ? ranks : 1);
  memset(result, 0, length);
  call(which, bytes);
  for (long i = 0; i < length; i++) {
    int expected = gathers ? i / bytes + 1 : which == SCAN ? rank + 1 : which == REDUCE || which == ALL_REDUCE ? ranks : 1;
    if (result[i] != expected) {
      fprintf(stderr, "wrong result: %s/%d\n", NAMES[which], bytes);
      MPI_Abort(MPI_COMM_WORLD, 1);
    }
  }
}

static double best_ns(enum collective which, int bytes, double round_seconds) {
  double best = 1e18;
  for (long rounds = 0, steps = 1; rounds < ROUNDS;) {
    double seconds = -MPI_Wtime();
    for (long step = 0; step < steps; step++) call(which, bytes);
    seconds += MPI_Wtime();
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    if (seconds < round_seconds) steps *= 2;
    else rounds++, best = seconds * 1e9 / steps < best ? seconds * 1e9 / steps : best;
  }
  return best;
}

int main(int argc, char **argv) {
  long round_ms, most_bytes;
  start(argc, argv, "ROUND_MS MOST_BYTES", &round_ms, &most_bytes);
  source = memset(malloc(most_bytes * ranks), rank + 1, most_bytes * ranks);
  result = malloc(most_bytes * ranks);
  for (size_t size = 0; size < sizeof SIZES / sizeof *SIZES && SIZES[size] <= most_bytes; size++) {
    for (int which = size == 0 ? BARRIER : BROADCAST; which < COUNT; which++) {
      double ns = best_ns(which, SIZES[size], round_ms / 1e3);
      check(which, SIZES[size]);
      if (rank == 0) printf("%s/%d %.1f ns\n", NAMES[which], which == BARRIER ? 0 : SIZES[size], ns);
    }
  }
  MPI_Finalize();
}
