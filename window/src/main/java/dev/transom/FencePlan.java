package dev.transom;

import java.util.ArrayList;
import java.util.List;

/** Whom a rank signals and waits for in a fence, in order. Each pair of ranks occurs at most once each way. */
final class FencePlan {
    private static final int FAN = 8;

    /** A signal to {@code member}, or a wait for its signal. */
    record Step(int member, boolean signals) {}

    private FencePlan() {}

    /**
     * With a core for each rank, a fence takes as long as its longest chain of signals, which dissemination keeps short.
     * With too few, it takes as long as all the ranks' turns, and a tree needs fewer: half the time for 8 on 2 cores.
     */
    static Step[] of(Group group, boolean crowded) {
        return (crowded && group.size > 2 ? tree(group) : dissemination(group)).toArray(Step[]::new);
    }

    private static List<Step> dissemination(Group group) {
        List<Step> steps = new ArrayList<>();
        for (int round = 0; round < group.rounds; round++) {
            steps.add(new Step(group.at(1 << round), true));
            steps.add(new Step(group.at(-(1 << round)), false));
        }
        return steps;
    }

    private static List<Step> tree(Group group) {
        List<Step> steps = new ArrayList<>();
        int firstChild = group.self * FAN + 1;
        int end = Math.min(group.size, firstChild + FAN);
        for (int child = firstChild; child < end; child++) {
            steps.add(new Step(child, false));
        }
        if (group.self > 0) {
            steps.add(new Step((group.self - 1) / FAN, true));
            steps.add(new Step((group.self - 1) / FAN, false));
        }
        for (int child = firstChild; child < end; child++) {
            steps.add(new Step(child, true));
        }
        return steps;
    }
}
