package dev.transom.transport;

import java.util.Arrays;
import org.agrona.collections.Long2LongHashMap;

/** Which host each rank is on. Look-ups take constant time, and memory does not depend on the ids. Immutable. */
public final class RankDirectory {
    private final int[] hostOfRank;
    private final int[] firstOfHost;
    private final int[] ranksByHost;

    /** From each rank's host id, which may be any number. */
    public RankDirectory(long[] hostIds) {
        Long2LongHashMap indexOfId = new Long2LongHashMap(-1);
        hostOfRank = new int[hostIds.length];
        for (int rank = 0; rank < hostIds.length; rank++) {
            hostOfRank[rank] = (int) indexOfId.computeIfAbsent(hostIds[rank], (long id) -> indexOfId.size());
        }
        firstOfHost = new int[indexOfId.size() + 1];
        for (int host : hostOfRank) {
            firstOfHost[host + 1]++;
        }
        Arrays.setAll(firstOfHost, host -> host == 0 ? 0 : firstOfHost[host - 1] + firstOfHost[host]);
        int[] next = firstOfHost.clone();
        ranksByHost = new int[hostIds.length];
        for (int rank = 0; rank < hostIds.length; rank++) {
            ranksByHost[next[hostOfRank[rank]]++] = rank;
        }
    }

    public int ranks() {
        return hostOfRank.length;
    }

    public int hosts() {
        return firstOfHost.length - 1;
    }

    /** Hosts are numbered from 0, in the order of their lowest ranks. */
    public int hostOf(int rank) {
        return hostOfRank[rank];
    }

    /** In ascending order. */
    public int[] ranksOn(int host) {
        return Arrays.copyOfRange(ranksByHost, firstOfHost[host], firstOfHost[host + 1]);
    }
}
