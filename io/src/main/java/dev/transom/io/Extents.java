package dev.transom.io;

import dev.transom.Shape;
import dev.transom.io.Team.Card;
import java.util.List;

/** What the ranks of a collective read or write cover together. A rank's extent runs from its first byte to its last. */
record Extents(boolean interleave, long start, long end, long placementBits) {
    /** Collective. Every rank gets the same. */
    static Extents of(Team team, FileCall call, Pieces own) {
        Card card = own.next() == Pieces.NO_MORE
                ? Card.BLANK
                : new Card(own.next(), own.end() - own.next(), own.placementBits());
        List<Card> cards = team.begin(call, card, null);
        Shape all = Shape.indexed(
                cards.stream().mapToLong(Card::first).toArray(),
                cards.stream().mapToLong(Card::second).toArray());
        long start = Pieces.NO_MORE;
        long placementBits = 0;
        for (Card other : cards) {
            start = other.second() == 0 ? start : Math.min(start, other.first());
            placementBits |= other.third();
        }
        return new Extents(all.overlaps(), start, all.extent(), placementBits);
    }
}
