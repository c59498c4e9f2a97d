package dev.transom.io;

/** What tests vary. {@code chunkBytes} is a multiple of 64, so that a chunk's map has whole words. */
record Tuning(long chunkBytes, int maxAggregators, RawFile.Tap tap) {
    /** Of chunks from 256 KiB to 2 MiB, this wrote and read fastest. */
    static final Tuning DEFAULT = new Tuning(1 << 20, 16, RawFile.Tap.NONE);
}
