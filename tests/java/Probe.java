/** The Java face of tests/probe. Each call records the walks that the test asked for. */
final class Probe {
    static final String LIBRARY = System.getProperty("probe.library");

    static {
        System.load(LIBRARY);
    }

    /** Does nothing but load the library. */
    static void load() {
    }

    /**
     * Walks the calling thread, unless the label is null. A caller can thus get hot without a
     * branch that compiled code would leave out.
     */
    static native void self(String label);

    /** Calls {@link #self}. It is no lambda, whose class JVMTI names otherwise than the JVM. */
    static Runnable walker(String label) {
        return new Runnable() {
            @Override
            public void run() {
                self(label);
            }
        };
    }

    /** Walks another thread. {@code thread} is null if JVMTI cannot see it. */
    static native void other(String label, int tid, Thread thread);

    /** Names the method whose frame a request can have damaged. */
    static native void chooseVictim(java.lang.reflect.Method method);

    /** A line for each Java thread: how its walk with no signal ended, and its methods. */
    static native String unhaltedStacks();

    static native void redefine(Class<?> type, byte[] classFile);

    static native void callThroughC(Runnable runnable);

    /** Never returns. */
    static native void waitInC();

    static native boolean isWaitingInC();

    /** Starts a thread that the JVM knows nothing of, and returns its tid. */
    static native int startForeignThread();

    /** Runs a C thread that walks itself before, during and after being attached to the JVM. */
    static native void runVisitingThread();
}
