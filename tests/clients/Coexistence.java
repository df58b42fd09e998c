import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;
import one.profiler.AsyncProfiler;

/**
 * Starts and stops profilers in the orders given, such as "SAJsja": S is the library client, A is
 * async-profiler, J is JFR, and a small letter stops one. After each step comes a phase, in which
 * known() runs until every profiler that is on has sampled it there. A stack tells its phase by
 * its number of calls of descend().
 */
public class Coexistence {
    interface Profiler {
        void start() throws Exception;

        void stop() throws Exception;

        long samplesOf(int phase) throws Exception;
    }

    static final class Async implements Profiler {
        private static String execute(String command) throws Exception {
            return AsyncProfiler.getInstance(System.getProperty("async.library")).execute(command);
        }

        @Override
        public void start() throws Exception {
            execute("start,interval=1ms,event=" + System.getProperty("async.event"));
        }

        @Override
        public void stop() throws Exception {
            execute("stop");
        }

        @Override
        public long samplesOf(int phase) throws Exception {
            String stack = "Coexistence.runPhase;"
                + String.join("", Collections.nCopies(phase, "Coexistence.descend;"))
                + "Coexistence.known";
            return Arrays.stream(execute("collapsed").split("\n"))
                .filter(line -> line.contains(stack))
                .mapToLong(line -> Long.parseLong(line.substring(line.lastIndexOf(' ') + 1)))
                .sum();
        }
    }

    static final class Jfr implements Profiler {
        private Recording recording;

        private static long calls(RecordedStackTrace stack, String name) {
            return stack.getFrames().stream()
                .filter(frame -> frame.getMethod().getName().equals(name))
                .count();
        }

        @Override
        public void start() {
            recording = new Recording();
            recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(1));
            recording.start();
        }

        @Override
        public void stop() {
            recording.close();
        }

        @Override
        public long samplesOf(int phase) throws Exception {
            Path file = Paths.get("so-far.jfr");
            Files.deleteIfExists(file);
            recording.dump(file);
            return RecordingFile.readAllEvents(file).stream()
                .map(event -> event.getStackTrace())
                .filter(s -> s != null && calls(s, "known") == 1 && calls(s, "descend") == phase)
                .count();
        }
    }

    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static final long ROUND_NS = 20_000_000;
    private static final int MAX_ROUNDS = 100;
    private static final int PHASES = 32; // JFR keeps 64 frames
    private static final Map<Character, Profiler> RUNNING = new TreeMap<>();
    private static long sink;
    private static int[] nothing;

    static void known() {
        for (int i = 0; i < 100_000; i++) {
            sink = sink * 31 + i;
        }
    }

    static void descend(int levels) {
        if (levels > 1) {
            descend(levels - 1);
            return;
        }
        long end = THREADS.getCurrentThreadCpuTime() + ROUND_NS;
        while (THREADS.getCurrentThreadCpuTime() < end) {
            known();
        }
    }

    /** The JVM finds this null by SIGSEGV, which has to pass every profiler's fault handler. */
    static void fault() {
        try {
            sink += nothing.length;
        } catch (NullPointerException expected) {
            sink++;
        }
    }

    static void runPhase(int phase) throws Exception {
        fault();
        descend(phase);
        for (Map.Entry<Character, Profiler> entry : RUNNING.entrySet()) {
            long samples = entry.getValue().samplesOf(phase);
            for (int round = 0; samples == 0 && round < MAX_ROUNDS; round++) {
                descend(phase);
                samples = entry.getValue().samplesOf(phase);
            }
            System.out.println("samples " + entry.getKey() + " " + samples);
        }
        while (RUNNING.containsKey('S') && RUNNING.containsKey('A')
                && LibraryClient.samplesInOtherHandler() == 0) {
            descend(phase);
        }
    }

    public static void main(String[] orders) throws Exception {
        Map<Character, Profiler> profilers = new HashMap<>();
        profilers.put('S', new LibraryClient());
        profilers.put('A', new Async());
        profilers.put('J', new Jfr());
        int steps = 0;
        for (char step : String.join("", orders).toCharArray()) {
            System.out.println("step " + step);
            if (Character.isUpperCase(step)) {
                RUNNING.put(step, profilers.get(step));
                RUNNING.get(step).start();
            } else {
                RUNNING.remove(Character.toUpperCase(step)).stop();
            }
            runPhase(steps++ % PHASES + 1);
        }
    }
}
