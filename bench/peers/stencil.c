/* The stencil example on an MPI window, with its default radius. */
#include "common.h"
#include <math.h>

enum { RADIUS = 2 };

static long size, first, end;
static double *in, *out;
static MPI_Win window;

static long min(long a, long b) { return a < b ? a : b; }
static long max(long a, long b) { return a > b ? a : b; }
static long first_row(int of) { return size * of / ranks; }
static long offset(int of, long row) { return (row - first_row(of) + RADIUS) * size; }

static void pass(void) {
  for (int target = 0; target < ranks; target++) {
    long from = max(first, first_row(target) - RADIUS), to = min(end, first_row(target + 1) + RADIUS);
    int count = (to - from) * size;
    if (target != rank && count > 0)
      MPI_Put(in + offset(rank, from), count, MPI_DOUBLE, target, offset(target, from), count, MPI_DOUBLE, window);
  }
  MPI_Win_fence(0, window);
  for (long i = max(first, RADIUS); i < min(end, size - RADIUS); i++) {
    const double *row = in + offset(rank, i);
    double *sums = out + (i - first) * size;
    for (long k = 1; k <= RADIUS; k++) {
      double weight = 1.0 / (2.0 * k * RADIUS);
      for (long j = RADIUS; j < size - RADIUS; j++)
        sums[j] += weight * ((row[j + k * size] - row[j - k * size]) + (row[j + k] - row[j - k]));
    }
  }
  for (long at = offset(rank, first), stop = offset(rank, end); at < stop; at++) in[at] += 1;
  MPI_Barrier(MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
  long iterations;
  start(argc, argv, "SIZE ITERATIONS", &size, &iterations);
  first = first_row(rank);
  end = first_row(rank + 1);
  MPI_Win_allocate(offset(rank, end + RADIUS) * 8, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &in, &window);
  out = calloc((end - first) * size, 8);
  for (long i = first; i < end; i++)
    for (long j = 0; j < size; j++) in[offset(rank, i) + j] = i + j;
  MPI_Win_fence(0, window);

  double seconds = time_passes(iterations, pass);

  long right = 0, points = (size - 2 * RADIUS) * (size - 2 * RADIUS);
  for (long i = max(first, RADIUS); i < min(end, size - RADIUS); i++)
    for (long j = RADIUS; j < size - RADIUS; j++)
      right += fabs(out[(i - first) * size + j] - 2 * (iterations + 1.0)) <= 1e-8;
  double flops = (2 * (4.0 * RADIUS + 1) + 1) * points * iterations;
  return finish(&window, right, points, flops / seconds / 1e6, "MFlop/s");
}
