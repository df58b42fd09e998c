import java.lang.management.ManagementFactory;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Parks threads, 2,000 unless the second argument says, and prints the CPU time used meanwhile. */
public final class Parked {
    static void rest(int depth, CountDownLatch ready) {
        if (depth > 0) {
            rest(depth - 1, ready);
            return;
        }
        ready.countDown();
        for (;;) {
            LockSupport.park();
        }
    }

    static long cpuNanos() {
        return ((com.sun.management.OperatingSystemMXBean)
                ManagementFactory.getOperatingSystemMXBean()).getProcessCpuTime();
    }

    static void park(int threads) throws InterruptedException {
        CountDownLatch ready = new CountDownLatch(threads);
        for (int i = 0; i < threads; i++) {
            Thread thread = new Thread(() -> rest(20, ready), "parked-" + i);
            thread.setDaemon(true);
            thread.start();
        }
        ready.await();
    }

    public static void main(String[] args) throws InterruptedException {
        park(args.length > 1 ? Integer.parseInt(args[1]) : 2000);
        long millis = (long) (Double.parseDouble(args[0]) * 1000);
        cpuNanos();
        Thread.sleep(millis / 5);
        long before = cpuNanos();
        Thread.sleep(millis);
        System.out.println("percent of a core: " + (cpuNanos() - before) / 1e4 / millis);
    }
}
