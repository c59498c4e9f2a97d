package dev.transom;

import static dev.transom.transport.MalformedFrameException.require;

import dev.transom.codec.AccessDecoder;
import dev.transom.codec.AcknowledgementDecoder;
import dev.transom.codec.AcknowledgementRequestDecoder;
import dev.transom.codec.CompareExchangeDecoder;
import dev.transom.codec.LockDecoder;
import dev.transom.codec.Refusal;
import dev.transom.codec.RejectionDecoder;
import dev.transom.codec.ReplyDecoder;
import dev.transom.transport.Frame;

/** Hands the records from one rank to the {@link Server} if they are requests, and else to {@link InFlight}. */
final class Dispatcher {
    private final Server server;
    private final Peer peer;
    private final AcknowledgementDecoder acknowledgement = new AcknowledgementDecoder();
    private final RejectionDecoder rejection = new RejectionDecoder();

    Dispatcher(Server server, Peer peer) {
        this.server = server;
        this.peer = peer;
    }

    void onRecord(int templateId, Frame frame, int at, int length) {
        switch (templateId) {
            case AccessDecoder.TEMPLATE_ID -> server.onAccess(frame, at, length);
            case ReplyDecoder.TEMPLATE_ID -> peer.inFlight.onReply(frame.segment, at, length);
            case CompareExchangeDecoder.TEMPLATE_ID -> server.onCompareExchange(frame, at, length);
            case LockDecoder.TEMPLATE_ID -> server.onLock(frame, at, length);
            case AcknowledgementRequestDecoder.TEMPLATE_ID -> server.onAcknowledgementRequest();
            case AcknowledgementDecoder.TEMPLATE_ID -> onAcknowledgement(frame, at, length);
            case RejectionDecoder.TEMPLATE_ID -> onRejection(frame, at, length);
            default -> require(false, "a record is of an unknown kind");
        }
    }

    void onFrameEnd() {
        server.onFrameEnd();
    }

    private void onAcknowledgement(Frame frame, int at, int length) {
        require(length == AcknowledgementDecoder.BLOCK_LENGTH, "an acknowledgement has the wrong length");
        acknowledgement.wrap(frame.buffer, at, length, AcknowledgementDecoder.SCHEMA_VERSION);
        peer.inFlight.onAcknowledgement(acknowledgement.sequence());
    }

    private void onRejection(Frame frame, int at, int length) {
        require(length == RejectionDecoder.BLOCK_LENGTH, "a rejection has the wrong length");
        rejection.wrap(frame.buffer, at, length, RejectionDecoder.SCHEMA_VERSION);
        require(rejection.refusalRaw() <= Refusal.STALLED.value(), "a rejection has an unknown reason");
        // No route is left for control traffic that crossed a close, and nobody needs to hear of that.
        Route route = peer.routes.get(rejection.exposure());
        String target = route != null ? route.toString() : "the target";
        peer.inFlight.onRejection(
                rejection.sequence(),
                route,
                Rejections.of(target, rejection.refusal(), rejection.displacement(), rejection.bytes()));
    }
}
