/* Times a 256 MiB matrix whose rows hold one piece of each rank. The counterpart of FileBench.java.
 * Arguments: FILE PIECE_BYTES... Prints a name, a piece size and MB/s on each line. */
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MATRIX_BYTES = 256 << 20, WARM_UPS = 2, PASSES = 5 };

static int rank, ranks, words;
static int64_t *own;

/* Each word holds its own offset in the file. */
static int64_t place(int64_t word, int64_t piece) {
    int64_t position = word * 8;
    return piece * rank + position / piece * piece * ranks + position % piece;
}

static void verify(int64_t piece) {
    for (int i = 0; i < words; i++) {
        if (own[i] != place(i, piece)) {
            fprintf(stderr, "wrong word %d on rank %d\n", i, rank);
            MPI_Abort(MPI_COMM_WORLD, 1);
        }
    }
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void measure(MPI_File file, int piece, int writing) {
    double rates[WARM_UPS + PASSES];
    for (int pass = 0; pass < WARM_UPS + PASSES; pass++) {
        if (writing) {
            MPI_File_set_size(file, 0);
        } else {
            memset(own, 0, (size_t)words * 8);
        }
        MPI_File_seek(file, 0, MPI_SEEK_SET);
        MPI_Barrier(MPI_COMM_WORLD);
        double start = MPI_Wtime();
        if (writing) {
            MPI_File_write_all(file, own, words, MPI_INT64_T, MPI_STATUS_IGNORE);
        } else {
            MPI_File_read_all(file, own, words, MPI_INT64_T, MPI_STATUS_IGNORE);
        }
        double seconds = MPI_Wtime() - start;
        MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
        rates[pass] = MATRIX_BYTES / 1e6 / seconds;
    }
    qsort(rates + WARM_UPS, PASSES, sizeof *rates, ascending);
    if (rank == 0) {
        printf("%s %d %.1f\n", writing ? "write_all" : "read_all", piece, rates[WARM_UPS + PASSES / 2]);
    }
}

static void run(MPI_File file, int piece) {
    MPI_Datatype block, row;
    MPI_Type_contiguous(piece / 8, MPI_INT64_T, &block);
    MPI_Type_create_resized(block, 0, (MPI_Aint)piece * ranks, &row);
    MPI_Type_commit(&row);
    MPI_File_set_view(file, (MPI_Offset)piece * rank, MPI_INT64_T, row, "native", MPI_INFO_NULL);
    for (int i = 0; i < words; i++) {
        own[i] = place(i, piece);
    }
    measure(file, piece, 1);
    measure(file, piece, 0);
    verify(piece);

    MPI_Offset band = (MPI_Offset)words * 8;
    MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
    MPI_File_read_at(file, band * rank, own, words, MPI_INT64_T, MPI_STATUS_IGNORE);
    verify(band);
    MPI_Type_free(&row);
    MPI_Type_free(&block);
}

int main(int argc, char **argv) {
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    words = MATRIX_BYTES / 8 / ranks;
    own = malloc((size_t)words * 8);
    if (argc < 3 || own == NULL) {
        fprintf(stderr, own == NULL ? "out of memory\n" : "usage: file_peer FILE PIECE_BYTES...\n");
        MPI_Abort(MPI_COMM_WORLD, 2);
    }
    MPI_File file;
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(MPI_COMM_WORLD, argv[1], MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    for (int i = 2; i < argc; i++) {
        run(file, atoi(argv[i]));
    }
    MPI_File_close(&file);
    free(own);
    return MPI_Finalize();
}
