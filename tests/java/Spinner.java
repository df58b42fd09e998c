import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/** Computes in a lambda for 400 ms of CPU time, so that other recorders have something to see. */
public final class Spinner {
    private static volatile long sink;

    public static void main(String[] args) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        Runnable work = () -> {
            for (int i = 0; i < 100_000; i++) {
                sink += Long.toString(i).length();
            }
        };
        long deadline = threads.getCurrentThreadCpuTime() + 400_000_000L;
        while (threads.getCurrentThreadCpuTime() < deadline) {
            work.run();
        }
    }
}
