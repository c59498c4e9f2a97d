package dev.transom;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** What an operation does at its target. Immutable and interned, with a code for the wire. */
final class Action {
    enum Kind {
        PUT,
        GET,
        ACCUMULATE,
        FETCH,
        COMPARE_EXCHANGE,
        LOCK
    }

    private static final @Nullable Action[] BY_CODE = new Action[Kind.values().length << 8];

    static {
        for (Kind kind : Kind.values()) {
            for (DataType type : DataType.values()) {
                for (Op op : Op.values()) {
                    if (type.supports(op)) {
                        BY_CODE[code(kind, type, op)] = new Action(kind, type, op);
                    }
                }
            }
        }
    }

    static final Action PUT = of(Kind.PUT, DataType.BYTE, Op.REPLACE);
    static final Action GET = of(Kind.GET, DataType.BYTE, Op.NO_OP);
    static final Action LOCK = of(Kind.LOCK, DataType.LONG, Op.NO_OP);

    final Kind kind;
    final DataType type;
    final Op op;
    final int code;

    /** Whether data goes to the target. */
    final boolean writes;

    /** Whether data comes back. */
    final boolean fetches;

    final boolean atomic;

    /** The low bits that an offset or length must not have. */
    final int alignmentMask;

    private Action(Kind kind, DataType type, Op op) {
        this.kind = kind;
        this.type = type;
        this.op = op;
        code = code(kind, type, op);
        writes = op != Op.NO_OP;
        fetches = kind != Kind.PUT && kind != Kind.ACCUMULATE;
        atomic = kind != Kind.PUT && kind != Kind.GET;
        alignmentMask = type.byteSize() - 1;
    }

    /** Throws if {@code op} is not for {@code type}. */
    static Action of(Kind kind, DataType type, Op op) {
        Action action = BY_CODE[code(kind, type, op)];
        if (action == null) {
            Reducer.requireSupported(type, op);
        }
        return requireNonNull(action);
    }

    static Action compareExchange(DataType type) {
        return of(Kind.COMPARE_EXCHANGE, type, Op.REPLACE);
    }

    /** The action of an Access record, or null if no such record has that code. */
    static @Nullable Action ofAccess(int code) {
        Action action = code < BY_CODE.length ? BY_CODE[code] : null;
        boolean valid = action == PUT
                || action == GET
                || (action != null && (action.kind == Kind.ACCUMULATE || action.kind == Kind.FETCH));
        return valid ? action : null;
    }

    private static int code(Kind kind, DataType type, Op op) {
        return kind.ordinal() << 8 | type.ordinal() << 4 | op.ordinal();
    }
}
