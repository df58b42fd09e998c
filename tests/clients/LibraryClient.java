/** The profiler in asgst_client.c. Surefoot is loaded and initialised at its first start. */
final class LibraryClient implements Coexistence.Profiler {
    private static native void startTimer(Class<?> program);

    private static native void stopTimer();

    private static native int samplesOfPhase(int phase);

    /** Of all the samples so far, those that landed in async-profiler's signal handler. */
    static native int samplesInOtherHandler();

    @Override
    public void start() {
        System.load(System.getProperty("client.library"));
        startTimer(Coexistence.class);
    }

    @Override
    public void stop() {
        stopTimer();
    }

    @Override
    public long samplesOf(int phase) {
        return samplesOfPhase(phase);
    }
}
