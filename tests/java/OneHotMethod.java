import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Spends a second of CPU time in one method, below a recursive one. */
public class OneHotMethod {
    static long sink;

    static long hot(long x) {
        for (int i = 0; i < 1_000_000; i++) {
            x = x * 31 + (x >>> 7);
        }
        return x;
    }

    static long recurse(int depth) {
        return depth == 0 ? hot(sink) : recurse(depth - 1) + 1;
    }

    public static void main(String[] args) {
        ThreadMXBean clock = ManagementFactory.getThreadMXBean();
        long end = clock.getCurrentThreadCpuTime() + 1_000_000_000L;
        while (clock.getCurrentThreadCpuTime() < end) {
            sink += recurse(3);
        }
    }
}
