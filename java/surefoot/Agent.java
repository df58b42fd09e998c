package surefoot;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Loads the agent, and passes calls to src/agent/java_calls.c. */
final class Agent {
    static final int START = 0;
    static final int DUMP = 1;
    static final int STOP = 2;
    static final int REPORT = 3;
    static final int CHECK = 4;

    private static final int WRONG_CALL = 2;
    private static final int LONGEST_COMPLAINT = 8192;
    private static final String LIBRARY = "libsurefoot-agent.so";

    /** Why there is no agent, or null. */
    private static final Throwable ABSENCE = load();

    private Agent() {
    }

    static boolean isLoaded() {
        return ABSENCE == null;
    }

    static void require() {
        if (ABSENCE != null) {
            throw new UnsupportedOperationException(
                    "Surefoot's agent cannot be loaded: " + ABSENCE.getMessage(), ABSENCE);
        }
    }

    static void request(int request, String... texts) {
        for (String text : texts) {
            if (text.indexOf('\0') >= 0) {
                throw new IllegalArgumentException("an option or a path has a NUL character");
            }
        }
        require();
        byte[] argument = (String.join("\0", texts) + '\0').getBytes(StandardCharsets.UTF_8);
        byte[] complaint = new byte[LONGEST_COMPLAINT];
        int status = call(request, argument, complaint);
        if (status != 0) {
            String message = new String(complaint, StandardCharsets.UTF_8).trim();
            throw status == WRONG_CALL
                    ? new IllegalArgumentException(message) : new IllegalStateException(message);
        }
    }

    /** The JVM looks for a native method in its agents too, so one that it has is used first. */
    private static Throwable load() {
        try {
            try {
                bind();
            } catch (UnsatisfiedLinkError noAgentYet) {
                loadOwnCopy();
                bind();
            }
            isRecording(); // it is bound only if the agent has taken this JVM
            return null;
        } catch (IOException | LinkageError | RuntimeException cause) {
            return cause;
        }
    }

    private static void loadOwnCopy() throws IOException {
        String cpu = System.getProperty("os.arch").replace("amd64", "x86_64");
        String platform = System.getProperty("os.name") + "-" + cpu;
        try (InputStream library = Agent.class.getResourceAsStream(platform + "/" + LIBRARY)) {
            if (library == null) {
                throw new IOException("this surefoot.jar has none for " + platform);
            }
            Path folder = Files.createTempDirectory("surefoot-");
            Path file = folder.resolve(LIBRARY);
            try {
                Files.copy(library, file, StandardCopyOption.REPLACE_EXISTING);
                System.load(file.toAbsolutePath().toString());
            } catch (UnsatisfiedLinkError error) {
                throw new IOException(error.getMessage() + "; if java.io.tmpdir is mounted noexec, "
                        + "name another folder, or start the JVM with -agentpath", error);
            } finally {
                Files.deleteIfExists(file);
                Files.delete(folder);
            }
        }
    }

    private static native void bind();

    private static native int call(int request, byte[] argument, byte[] complaint);

    static native boolean isRecording();

    static native boolean followLabels(ThreadLocal<?> local, Class<?> labelClass);
}
