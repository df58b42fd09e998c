package surefoot;

/**
 * Profiles this JVM. The first use loads the agent from the jar, unless the JVM has it already.
 *
 * <p>A wrong option or file gives an {@link IllegalArgumentException}, and any other failure an
 * {@link IllegalStateException}. Where the agent cannot be loaded, labels do nothing, and the rest
 * gives an {@link UnsupportedOperationException}.
 */
public final class Surefoot {
    private Surefoot() {
    }

    /**
     * Starts a recording. A JVM has one at a time.
     *
     * @param options the agent's, such as {@code "event=cpu+alloc,file=app.jfr"}
     */
    public static void start(String options) {
        Agent.request(Agent.START, options);
    }

    /**
     * Writes the samples so far, and goes on recording.
     *
     * @param file its extension picks the format
     */
    public static void dump(String file) {
        Agent.request(Agent.DUMP, file);
    }

    /** Ends the recording if there is one, and writes its file, or else a summary to stderr. */
    public static void stop() {
        Agent.request(Agent.STOP);
    }

    /** Whether this JVM is being recorded, by whomever. */
    public static boolean isRecording() {
        return Agent.isLoaded() && Agent.isRecording();
    }

    /**
     * Puts a label on each sample of the current thread, until the result is closed. Labels nest,
     * and an inner one hides an outer one with the same key.
     *
     * <pre>
     * try (Label endpoint = Surefoot.label("endpoint", "/checkout")) {
     *     handle(request);
     * }
     * </pre>
     */
    public static Label label(String key, String value) {
        return Label.set(key, value);
    }
}
