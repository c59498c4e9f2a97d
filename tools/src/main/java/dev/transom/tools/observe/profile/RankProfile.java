package dev.transom.tools.observe.profile;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** What one rank did. Not thread-safe. */
final class RankProfile {
    /**
     * The calls of one name that one kind of call of the program caused.
     *
     * @param under the name of their outermost scope, if they are {@code inner}
     */
    record Row(String name, boolean scope, boolean inner, String under) {
        /** The program's call that these are or belong to. */
        Row cause() {
            return inner ? new Row(under, true, false, "") : this;
        }
    }

    /** What a rank waited in. {@code target} is negative if the call has none. */
    record Place(String call, String subject, int target) {}

    static final class Waits {
        long count;
        long ownNs;
        long longestNs;
        String siteOfLongest = "";
    }

    final Map<Row, Tally> rows = new HashMap<>();
    final Map<Place, Waits> waits = new HashMap<>();
    final Map<Integer, Long> bytesByTarget = new HashMap<>();
    long elapsedNs;

    void write(DataOutput out) throws IOException {
        out.writeLong(elapsedNs);
        out.writeInt(rows.size());
        for (Map.Entry<Row, Tally> entry : rows.entrySet()) {
            out.writeUTF(entry.getKey().name);
            out.writeBoolean(entry.getKey().scope);
            out.writeBoolean(entry.getKey().inner);
            out.writeUTF(entry.getKey().under);
            entry.getValue().write(out);
        }
        out.writeInt(waits.size());
        for (Map.Entry<Place, Waits> entry : waits.entrySet()) {
            out.writeUTF(entry.getKey().call);
            out.writeUTF(entry.getKey().subject);
            out.writeInt(entry.getKey().target);
            out.writeLong(entry.getValue().count);
            out.writeLong(entry.getValue().ownNs);
            out.writeLong(entry.getValue().longestNs);
            out.writeUTF(entry.getValue().siteOfLongest);
        }
        out.writeInt(bytesByTarget.size());
        for (Map.Entry<Integer, Long> entry : bytesByTarget.entrySet()) {
            out.writeInt(entry.getKey());
            out.writeLong(entry.getValue());
        }
    }

    static RankProfile read(DataInput in) throws IOException {
        RankProfile profile = new RankProfile();
        profile.elapsedNs = in.readLong();
        for (int left = in.readInt(); left > 0; left--) {
            profile.rows.put(new Row(in.readUTF(), in.readBoolean(), in.readBoolean(), in.readUTF()), Tally.read(in));
        }
        for (int left = in.readInt(); left > 0; left--) {
            Waits waits = new Waits();
            profile.waits.put(new Place(in.readUTF(), in.readUTF(), in.readInt()), waits);
            waits.count = in.readLong();
            waits.ownNs = in.readLong();
            waits.longestNs = in.readLong();
            waits.siteOfLongest = in.readUTF();
        }
        for (int left = in.readInt(); left > 0; left--) {
            profile.bytesByTarget.put(in.readInt(), in.readLong());
        }
        return profile;
    }
}
