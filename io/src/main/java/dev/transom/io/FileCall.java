package dev.transom.io;

/** The calls of a file, as errors and profiles name them. */
enum FileCall {
    OPEN("open"),
    REPLACE("replace"),
    READ("read"),
    WRITE("write"),
    READ_ALL("readAll"),
    WRITE_ALL("writeAll"),
    SIZE("size"),
    TRUNCATE("truncate"),
    SYNC("sync"),
    CLOSE("close");

    final String method;
    final String scope;

    FileCall(String method) {
        this.method = method;
        scope = "file." + method;
    }

    boolean isCollective() {
        return switch (this) {
            case OPEN, REPLACE, READ_ALL, WRITE_ALL, TRUNCATE, SYNC -> true;
            case READ, WRITE, SIZE, CLOSE -> false;
        };
    }

    boolean writes() {
        return this == WRITE || this == WRITE_ALL || this == TRUNCATE;
    }
}
