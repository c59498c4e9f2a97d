/* The transpose example on an MPI window. */
#include "common.h"
#include <string.h>

enum { STRIP_ROWS = 32 };

static long size, first, height;
static double *a, *b, *strip;
static MPI_Win window;

static long first_row(int of) { return size * of / ranks; }

static void pass(void) {
  for (int step = 1; step <= ranks; step++) {
    int target = (rank + step) % ranks;
    long end = first_row(target + 1);
    for (long row = first_row(target); row < end; row += STRIP_ROWS) {
      int rows = end - row < STRIP_ROWS ? end - row : STRIP_ROWS;
      /* MPI may read a source until the fence, so each strip has memory of its own. */
      double *turned = strip + row * height;
      for (long i = 0; i < height; i++)
        for (long j = 0; j < rows; j++) turned[j * height + i] = a[i * size + row + j]++;
      MPI_Datatype shape;
      MPI_Type_vector(rows, height, size, MPI_DOUBLE, &shape);
      MPI_Type_commit(&shape);
      MPI_Aint at = (row - first_row(target)) * size + first;
      MPI_Accumulate(turned, rows * height, MPI_DOUBLE, target, at, 1, shape, MPI_SUM, window);
      MPI_Type_free(&shape);
    }
  }
  MPI_Win_fence(0, window);
}

int main(int argc, char **argv) {
  long iterations;
  start(argc, argv, "SIZE ITERATIONS", &size, &iterations);
  first = first_row(rank);
  height = first_row(rank + 1) - first;
  MPI_Win_allocate(height * size * 8, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &b, &window);
  memset(b, 0, height * size * 8);
  a = malloc(height * size * 8);
  strip = malloc(height * size * 8);
  for (long i = 0; i < height; i++)
    for (long j = 0; j < size; j++) a[i * size + j] = size * j + first + i;
  MPI_Win_fence(0, window);

  double seconds = time_passes(iterations, pass);

  long right = 0;
  double passes = iterations + 1.0;
  for (long i = 0; i < height; i++)
    for (long j = 0; j < size; j++)
      right += b[i * size + j] == (size * (first + i) + j) * passes + iterations * passes / 2;
  return finish(&window, right, size * size, 16.0 * size * size * iterations / seconds / 1e6, "MB/s");
}
