package dev.transom.tools.observe.check;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;

/**
 * The last access to each byte, as sorted ranges that do not overlap. They are kept in pages of arrays, because a tree
 * with a node for each range spends microseconds on cache misses for every scattered access.
 */
final class Spans {
    interface Visitor {
        /** Takes an access, and the part of the range in question that it covers. */
        void visit(Access access, long start, long end);
    }

    private static final int PAGE_SPANS = 64;

    /** Page p holds the bytes from {@code floors[p]} up to the next page's floor. */
    private final List<Page> pages = new ArrayList<>();

    private long[] floors = {0};

    boolean isEmpty() {
        return pages.isEmpty();
    }

    void put(long start, long end, Access access) {
        if (pages.isEmpty()) {
            pages.add(new Page());
        }
        for (long from = start; from < end; ) {
            int index = pageOf(from);
            Page page = pages.get(index);
            // A put in the middle of a range makes three of one.
            if (page.size > PAGE_SPANS - 2) {
                split(index);
            } else {
                long to = index + 1 < pages.size() ? Math.min(end, floors[index + 1]) : end;
                page.put(from, to, access);
                from = to;
            }
        }
    }

    void forEachOverlap(long start, long end, Visitor visitor) {
        for (int index = pageOf(start); index < pages.size() && floors[index] < end; index++) {
            Page page = pages.get(index);
            for (int i = page.firstEndingAfter(start); i < page.size && page.starts[i] < end; i++) {
                visitor.visit(page.accesses[i], Math.max(start, page.starts[i]), Math.min(end, page.ends[i]));
            }
        }
    }

    /** Returns how many ranges are left. */
    long removeIf(Predicate<Access> which) {
        long left = 0;
        int kept = 0;
        for (int index = 0; index < pages.size(); index++) {
            Page page = pages.get(index);
            page.removeIf(which);
            if (page.size > 0) {
                left += page.size;
                floors[kept] = kept == 0 ? 0 : floors[index];
                pages.set(kept++, page);
            }
        }
        pages.subList(kept, pages.size()).clear();
        return left;
    }

    private int pageOf(long offset) {
        int found = Arrays.binarySearch(floors, 0, pages.size(), offset);
        return found >= 0 ? found : Math.max(0, -found - 2);
    }

    private void split(int index) {
        if (pages.size() == floors.length) {
            floors = Arrays.copyOf(floors, 2 * floors.length);
        }
        Page lower = pages.get(index);
        Page upper = new Page();
        lower.moveTail(lower.size / 2, upper, 0);
        lower.size /= 2;
        System.arraycopy(floors, index + 1, floors, index + 2, pages.size() - index - 1);
        floors[index + 1] = upper.starts[0];
        pages.add(index + 1, upper);
    }

    private static final class Page {
        final long[] starts = new long[PAGE_SPANS];
        final long[] ends = new long[PAGE_SPANS];
        final Access[] accesses = new Access[PAGE_SPANS];
        int size;

        int firstEndingAfter(long offset) {
            int found = Arrays.binarySearch(ends, 0, size, offset);
            return found >= 0 ? found + 1 : -found - 1;
        }

        void put(long start, long end, Access access) {
            int first = firstEndingAfter(start);
            int firstKept = first;
            while (firstKept < size && ends[firstKept] <= end) {
                firstKept++;
            }
            boolean keepsHead = first < size && starts[first] < start;
            int at = keepsHead ? first + 1 : first;
            moveTail(firstKept, this, at + 1);
            if (keepsHead) {
                ends[first] = start;
            }
            if (at + 1 < size) {
                starts[at + 1] = Math.max(starts[at + 1], end);
            }
            set(at, start, end, access);
        }

        void removeIf(Predicate<Access> which) {
            int kept = 0;
            for (int i = 0; i < size; i++) {
                if (!which.test(accesses[i])) {
                    set(kept++, starts[i], ends[i], accesses[i]);
                }
            }
            size = kept;
        }

        /** Copies the ranges from {@code from} on, so that they end {@code page}. */
        void moveTail(int from, Page page, int to) {
            int count = size - from;
            if (page != this || from != to) {
                System.arraycopy(starts, from, page.starts, to, count);
                System.arraycopy(ends, from, page.ends, to, count);
                System.arraycopy(accesses, from, page.accesses, to, count);
            }
            page.size = to + count;
        }

        private void set(int i, long start, long end, Access access) {
            starts[i] = start;
            ends[i] = end;
            accesses[i] = access;
        }
    }
}
