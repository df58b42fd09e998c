import java.util.concurrent.Callable;

/** Single-steps the calling thread. The native side is in tests/stepping. */
final class Stepper {
    static volatile Object sink;

    private Stepper() {}

    static native void start(long maxInstructions);

    /** Compares the call path that the stepper has followed with JVMTI's stack trace. */
    static native void checkpoint();

    static native void stop();

    /** Interrupts the stepped code with a signal handler, which is stepped too. 0 for never. */
    static native void signalEvery(long instructions);

    static native void redefine(Class<?> target, byte[] classFile);

    static native void followContinuations();

    /** Makes the stepped thread's next preemption wait between the two calls below. */
    static native void expectLateOwner();

    static native void awaitPreemption();

    static native void endPreemption();

    static native void report();

    /** Runs the work often enough to get it compiled, and then once more, stepped. */
    static void step(int warmUp, long maxInstructions, Callable<?> work) throws Exception {
        for (int i = 0; i < warmUp; i++) {
            sink = work.call();
        }
        start(maxInstructions);
        sink = work.call();
        stop();
    }
}
