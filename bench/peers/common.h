/* What the MPI versions of the examples and of the collectives share. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static int rank, ranks;

/* Joins the job. Every program takes two positive numbers. */
static void start(int argc, char **argv, const char *usage, long *first, long *second) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (argc != 3 || (*first = atol(argv[1])) < 1 || (*second = atol(argv[2])) < 1) {
    fprintf(stderr, "usage: %s %s\n", argv[0], usage);
    MPI_Abort(MPI_COMM_WORLD, 2);
  }
}

/* Runs one pass to warm up, and returns the seconds that the others take. */
static inline double time_passes(long iterations, void (*pass)(void)) {
  pass();
  double began = MPI_Wtime();
  for (long i = 0; i < iterations; i++) pass();
  return MPI_Wtime() - began;
}

/* Prints the rate if the ranks together have found all things to be right, and returns the exit status. */
static inline int finish(MPI_Win *window, long right, long total, double rate, const char *unit) {
  MPI_Allreduce(MPI_IN_PLACE, &right, 1, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0 && right == total) printf("rate: %.4f %s\n", rate, unit);
  if (rank == 0 && right != total) fprintf(stderr, "wrong result: %ld of %ld\n", total - right, total);
  MPI_Win_free(window);
  MPI_Finalize();
  return right != total;
}
