import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** Allocates known amounts at named sites, and prints "SITE BYTES" for each. */
public final class Memory {
    private static final long MB = 1 << 20;
    private static final List<Object> KEPT = new ArrayList<>(1 << 20);
    private static volatile Object sink;

    private Memory() {
    }

    static final class Point {
        final long x;
        final long y;

        Point(long x, long y) {
            this.x = x;
            this.y = y;
        }
    }

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "sites":
                Runners.runAll(1, () -> sites(Integer.parseInt(args[1])));
                break;
            case "small-sites":
                smallSites(Integer.parseInt(args[1]));
                break;
            case "escape":
                escape();
                break;
            case "leak":
                leakAmongGarbage(Integer.parseInt(args[1]));
                break;
            case "fatal-leak":
                leakUntilDeath();
                break;
            case "quiet-leak":
                leak(40_000);
                System.gc();
                break;
            default:
                leak(4000);
        }
    }

    private static void leakUntilDeath() throws InterruptedException {
        while (true) {
            leak(200);
            Thread.sleep(10);
        }
    }

    /** The sites take turns, so that each sampling point may fall on any of them. */
    private static void sites(int rounds) {
        for (int round = 0; round < rounds; round++) {
            tiny();
            medium();
            large();
            if (round % 8 == 0) {
                huge();
            }
        }
        System.out.println("tiny " + rounds * 10_000L * 64);
        System.out.println("medium " + rounds * 100L * 4096);
        System.out.println("large " + rounds * 4L * 100_000);
        System.out.println("huge " + (rounds + 7) / 8 * 3 * MB);
    }

    private static void smallSites(int rounds) {
        for (int round = 0; round < rounds; round++) {
            tiny();
            medium();
        }
        System.out.println("tiny " + rounds * 10_000L * 64);
        System.out.println("medium " + rounds * 100L * 4096);
    }

    /** The arrays' sizes count a header of 16 bytes. */
    private static void tiny() {
        for (int i = 0; i < 10_000; i++) {
            sink = new long[6];
        }
    }

    private static void medium() {
        for (int i = 0; i < 100; i++) {
            sink = new int[1020];
        }
    }

    private static void large() {
        for (int i = 0; i < 4; i++) {
            sink = new char[49_992];
        }
    }

    private static void huge() {
        sink = new byte[(int) (3 * MB) - 16];
    }

    /** Prints what the last of many rounds has allocated, by the JVM's own count. */
    private static void escape() {
        com.sun.management.ThreadMXBean threads =
                (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long id = Thread.currentThread().getId();
        long bytes = 0;
        for (int round = 0; round < 30; round++) {
            long before = threads.getThreadAllocatedBytes(id);
            sink = sumOfPoints();
            bytes = threads.getThreadAllocatedBytes(id) - before;
        }
        System.out.println("sumOfPoints " + bytes);
    }

    private static long sumOfPoints() {
        long sum = 0;
        for (int i = 0; i < 1_000_000; i++) {
            Point point = new Point(i, sum);
            sum += point.x ^ point.y;
        }
        return sum;
    }

    /** Garbage comes last, and in all sizes. What `forget` keeps is collected before the end. */
    private static void leakAmongGarbage(int rounds) throws InterruptedException {
        List<Object> forgotten = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            leak(200);
            tiny();
            medium();
            huge();
            if (round < rounds / 4) {
                forget(forgotten);
            } else if (round == rounds / 2) {
                forgotten.clear();
                System.gc();
            }
            Thread.sleep(Long.getLong("pause", 0));
        }
        System.out.println("leak " + rounds * 200L * 1024);
    }

    private static void forget(List<Object> list) {
        list.add(new float[50_000]);
    }

    private static void leak(int count) {
        for (int i = 0; i < count; i++) {
            KEPT.add(new short[504]);
        }
    }
}
