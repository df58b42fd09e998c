import java.lang.reflect.Method;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Virtual threads that recurse, yield, compute, throw and allocate. Needs JDK 21. The recursion
 * goes through five methods, so that the judge sees a missing or a doubled run of frames.
 */
public final class Virtual {
    static final int THREADS = 24;
    static final RuntimeException FAILURE = new IllegalStateException();
    static final Object[] KEPT = new Object[1 << 12];
    static final Object LOCK = new Object();

    private Virtual() {}

    static boolean oneIn(int n) {
        return ThreadLocalRandom.current().nextInt(n) == 0;
    }

    static long compute(long x, int rounds) {
        for (int i = 0; i < rounds; i++) {
            x = x * 31 ^ x >>> 7;
        }
        return x;
    }

    static long leaf(long x) {
        Thread.yield();
        KEPT[ThreadLocalRandom.current().nextInt(KEPT.length)] = new long[oneIn(8) ? 4000 : 200];
        if (oneIn(16)) {
            throw FAILURE;
        }
        return compute(x, 5000);
    }

    static long plain(int depth, long x) {
        return depth <= 0 ? leaf(x) : compute(wide(depth - 5, x, 1, 2, 3, 4, 5, 6, 7), 300);
    }

    static long wide(int depth, long a, long b, long c, long d, long e, long f, long g, long h) {
        return catching(depth, a + h) + b + c + d + e + f + g;
    }

    static long catching(int depth, long x) {
        try {
            return yielding(depth, x);
        } catch (IllegalStateException e) {
            if (oneIn(2)) {
                throw e;
            }
            return x;
        }
    }

    static long yielding(int depth, long x) {
        long result = allocating(depth, x);
        if (oneIn(8)) {
            Thread.yield();
        }
        return result;
    }

    static long allocating(int depth, long x) {
        long[] held = new long[64 + (depth & 63)];
        held[(int) x & 63] = plain(depth, x + 1);
        return held[depth & 63];
    }

    /** From JDK 24 a virtual thread that must wait for a monitor leaves its carrier. */
    static void contend() {
        synchronized (LOCK) {
            Thread.yield();
        }
    }

    static void serve(int depth) {
        for (int i = 0; i < 20; i++) {
            try {
                Loop.sink = plain(depth, i);
            } catch (IllegalStateException e) {
                contend();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        Loop.run(args, () -> {
            Thread[] threads = new Thread[THREADS];
            for (int i = 0; i < THREADS; i++) {
                int depth = i % 8 == 0 ? 500 : i % 2 * 50;
                threads[i] = (Thread) start.invoke(null, (Runnable) () -> serve(depth));
            }
            if (oneIn(8)) {
                System.gc();
            }
            for (Thread thread : threads) {
                thread.join();
            }
            return THREADS;
        });
    }
}
