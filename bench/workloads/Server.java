import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;

/**
 * Virtual threads, as many as the second argument says, that take turns at a few permits, and then
 * compute for as many steps as the third says. They keep every CPU busy.
 */
public final class Server {
    static final LongAdder REQUESTS = new LongAdder();
    static volatile long sink;
    static Semaphore[] turns;
    static long last;

    static long handle(int depth, int self, int steps) {
        if (depth > 0) {
            return handle(depth - 1, self, steps) + 1;
        }
        turns[self].acquireUninterruptibly();
        long sum = self;
        for (int i = 0; i < steps; i++) {
            sum = (sum ^ sum >>> 7) * 6364136223846793005L + i;
        }
        turns[(self + 1) % turns.length].release();
        return sum;
    }

    public static void main(String[] args) throws Exception {
        turns = new Semaphore[Integer.parseInt(args[1])];
        int steps = Integer.parseInt(args[2]);
        int permits = 4 * Runtime.getRuntime().availableProcessors();
        for (int i = 0; i < turns.length; i++) {
            turns[i] = new Semaphore(i % (turns.length / permits) == 0 ? 1 : 0);
        }
        ExecutorService executor = (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        for (int i = 0; i < turns.length; i++) {
            int self = i;
            executor.execute(() -> {
                while (true) {
                    sink = handle(20, self, steps);
                    REQUESTS.increment();
                }
            });
        }
        while (REQUESTS.sum() < 2L * turns.length) {
            Thread.sleep(10); // until all have begun
        }
        if (Double.parseDouble(args[0]) == 0) {
            report();
        }
        long half = (long) (Double.parseDouble(args[0]) * 500);
        Thread.sleep(half);
        rate();
        Thread.sleep(half);
        System.out.println(rate());
    }

    /** Since the last call. */
    static String rate() {
        long now = System.nanoTime();
        double rate = REQUESTS.sumThenReset() * 1e9 / (now - last);
        last = now;
        return "rounds per second: " + rate;
    }

    /** With no time given, it answers each line of its input. */
    static void report() throws Exception {
        while (System.in.read() >= 0) {
            System.out.println(rate());
        }
        System.exit(0);
    }
}
