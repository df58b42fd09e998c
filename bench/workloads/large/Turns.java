import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import jdk.jfr.Recording;

/**
 * Does a program's work in short turns, while a profiler's timers run or stand still, and prints
 * the time of each. The machine's speed drifts by more than a profiler costs, but hardly within a
 * few turns. The arguments are the program, the seconds of warm-up and of turns, libturns.so, the
 * interval in nanoseconds, and the kinds of turn.
 */
public final class Turns {
    private static final long TURN_NS = 20_000_000;
    private static Recording recording;

    private Turns() {
    }

    private static native void holdTimers();

    private static native void releaseTimers();

    private static native void startEmptyHandler(long intervalNs);

    private static native void stopEmptyHandler();

    public static void main(String[] args) throws Exception {
        Loop.Work work = (Loop.Work) Class.forName(args[0]).getDeclaredMethod("work").invoke(null);
        System.load(args[3]);
        List<String> kinds = new ArrayList<>(List.of(args).subList(5, args.length));
        if (kinds.contains("jfr")) {
            recording = new Recording(Map.of());
            recording.start();
        }
        long interval = Long.parseLong(args[4]);
        double rate = 0;
        for (int i = 0; i < Integer.parseInt(args[1]); i++) {
            rate = Loop.repeat(1_000_000_000, work);
        }
        long turnNs = recording == null ? TURN_NS : 10 * interval;
        int rounds = (int) Math.ceil(rate * turnNs / 1e9);
        Random random = new Random(1);
        long end = System.nanoTime() + Long.parseLong(args[2]) * 1_000_000_000;
        while (System.nanoTime() < end) {
            Collections.shuffle(kinds, random);
            for (String kind : kinds) {
                System.out.println("turn " + kind + " " + turn(kind, interval, work, rounds));
            }
        }
        System.exit(0);
    }

    private static void sampleByJfr(boolean isOn, long intervalNs) {
        recording.setSettings(Map.of("jdk.ExecutionSample#enabled", String.valueOf(isOn),
                                     "jdk.ExecutionSample#period", intervalNs + " ns"));
    }

    private static long turn(String kind, long interval, Loop.Work work, int rounds)
            throws Exception {
        holdTimers();
        if (recording != null) {
            sampleByJfr(kind.equals("jfr"), interval);
        }
        if (kind.equals("agent")) {
            releaseTimers();
        } else if (kind.equals("empty")) {
            startEmptyHandler(interval);
        }
        long start = System.nanoTime();
        for (int i = 0; i < rounds; i++) {
            Loop.sink += work.once();
        }
        long time = System.nanoTime() - start;
        stopEmptyHandler();
        return time;
    }
}
