package dev.transom;

import java.util.List;

/** The collective calls, which ranks compare by ordinal. */
enum Call {
    BARRIER("barrier"),
    BROADCAST("broadcast"),
    REDUCE("reduce"),
    ALL_REDUCE("allReduce"),
    SCAN("scan"),
    GATHER("gather"),
    ALL_GATHER("allGather"),
    SCATTER("scatter"),
    ALL_TO_ALL("allToAll"),
    DUPLICATE("duplicate"),
    SPLIT("split"),
    ALLOCATE_WINDOW("allocateWindow"),
    CREATE_WINDOW("createWindow"),
    CREATE_DYNAMIC_WINDOW("createDynamicWindow"),
    MAP_WINDOW("mapWindow");

    static final List<Call> ALL = List.of(values());

    final String method;

    Call(String method) {
        this.method = method;
    }

    /** Whether it makes a communicator or window, in several collective steps that must all be taken. */
    boolean creates() {
        return compareTo(DUPLICATE) >= 0;
    }

    boolean makesWindow() {
        return compareTo(ALLOCATE_WINDOW) >= 0;
    }
}
