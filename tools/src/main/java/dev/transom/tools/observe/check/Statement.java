package dev.transom.tools.observe.check;

import dev.transom.CallEvent;
import dev.transom.CallEvent.Kind;
import dev.transom.LockMode;
import dev.transom.Op;
import dev.transom.tools.observe.CallSites;
import dev.transom.tools.observe.Text;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * What the calls of one line of the program on one window or communicator have in common. A log holds each once.
 *
 * @param modifies whether a transfer may change its target, or a lock is exclusive
 * @param finishes whether the log will say when the call has done its work
 */
record Statement(
        Kind kind,
        String method,
        String site,
        String subjectId,
        String subjectName,
        int subjectSize,
        boolean modifies,
        boolean finishes) {
    static Statement of(CallEvent call) {
        Kind kind = call.kind();
        return new Statement(
                kind,
                call.name(),
                kind.isTransfer() ? CallSites.ofTransfer() : "",
                call.subjectId(),
                call.subjectName(),
                call.subjectSize(),
                kind == Kind.LOCK ? call.lockMode() == LockMode.EXCLUSIVE : kind != Kind.GET && call.op() != Op.NO_OP,
                call.hasRequest() || finishesAtEnd(call));
    }

    static boolean finishesAtEnd(CallEvent call) {
        return call.waits() || call.kind() == Kind.AWAIT_COMPLETE;
    }

    static Statement read(DataInput in) throws IOException {
        return new Statement(
                Kind.valueOf(in.readUTF()),
                in.readUTF(),
                in.readUTF(),
                in.readUTF(),
                in.readUTF(),
                in.readInt(),
                in.readBoolean(),
                in.readBoolean());
    }

    void write(DataOutput out) throws IOException {
        out.writeUTF(kind.name());
        out.writeUTF(method);
        out.writeUTF(site);
        out.writeUTF(subjectId);
        out.writeUTF(Text.shortened(subjectName));
        out.writeInt(subjectSize);
        out.writeBoolean(modifies);
        out.writeBoolean(finishes);
    }
}
