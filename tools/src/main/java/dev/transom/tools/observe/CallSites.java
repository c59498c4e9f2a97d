package dev.transom.tools.observe;

import dev.transom.Window;
import java.lang.StackWalker.StackFrame;
import org.jspecify.annotations.Nullable;

/** Tells a listener which line of the program made the current call. Thread-safe. */
public final class CallSites {
    private static final StackWalker STACK = StackWalker.getInstance(StackWalker.Option.RETAIN_CLASS_REFERENCE);
    private static final ThreadLocal<@Nullable String[]> ANNOUNCED = ThreadLocal.withInitial(() -> new String[1]);

    private CallSites() {}

    /** Called by an instrumented program just before a transfer. */
    public static void announce(String site) {
        ANNOUNCED.get()[0] = site;
    }

    /** The site that was announced for this thread's transfer, or else {@link #search}. */
    public static String ofTransfer() {
        @Nullable String[] announced = ANNOUNCED.get();
        String site = announced[0];
        announced[0] = null;
        return site != null ? site : search();
    }

    /** Walks the stack, which takes microseconds. */
    public static String search() {
        return STACK.walk(frames -> frames.dropWhile(frame -> !isLibrary(frame))
                .filter(frame -> !isLibrary(frame) && frame.getDeclaringClass().getClassLoader() != null)
                .findFirst()
                .map(frame -> describe(
                        frame.getClassName(), frame.getMethodName(), frame.getFileName(), frame.getLineNumber()))
                .orElse("an unknown place"));
    }

    /** As in a stack trace, which editors can follow. */
    public static String describe(String className, String method, @Nullable String file, int line) {
        return new StackTraceElement(className, method, file, line).toString();
    }

    private static boolean isLibrary(StackFrame frame) {
        return frame.getDeclaringClass().getPackageName().equals(Window.class.getPackageName());
    }
}
