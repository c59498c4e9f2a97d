/* The randomaccess example on an MPI window. */
#include "common.h"

enum { BATCH = 1024 };

static uint64_t next(uint64_t x) { return (x << 1) ^ (x >> 63 ? 7 : 0); }

int main(int argc, char **argv) {
  long scale, total;
  start(argc, argv, "SCALE UPDATES", &scale, &total);
  long words = 1L << scale, own_words = (words - rank + ranks - 1) / ranks;
  uint64_t *own, x = 1, batch[BATCH];
  MPI_Win table;
  MPI_Win_allocate(own_words * 8, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &own, &table);
  for (long i = 0; i < own_words; i++) own[i] = i * ranks + rank;
  long first = total * rank / ranks, share = total * (rank + 1) / ranks - first;
  for (long i = 0; i < first; i++) x = next(x);
  MPI_Barrier(MPI_COMM_WORLD);

  double began = MPI_Wtime();
  MPI_Win_lock_all(MPI_MODE_NOCHECK, table);
  for (long i = 0; i < share; i++) {
    /* MPI may read a source until it is flushed. */
    if (i % BATCH == 0) MPI_Win_flush_local_all(table);
    batch[i % BATCH] = x = next(x);
    long word = x & (words - 1);
    MPI_Accumulate(&batch[i % BATCH], 1, MPI_UINT64_T, word % ranks, word / ranks, 1, MPI_UINT64_T, MPI_BXOR, table);
  }
  MPI_Win_unlock_all(table);
  MPI_Barrier(MPI_COMM_WORLD);
  double seconds = MPI_Wtime() - began;

  x = 1;
  for (long i = 0; i < total; i++) {
    x = next(x);
    long word = x & (words - 1);
    if (word % ranks == rank) own[word / ranks] ^= x;
  }
  long restored = 0;
  for (long i = 0; i < own_words; i++) restored += own[i] == (uint64_t)(i * ranks + rank);
  return finish(&table, restored, words, total / seconds / 1e6, "million updates/s");
}
