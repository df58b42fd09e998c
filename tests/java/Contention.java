import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;

/**
 * Threads contend for a lock of each kind while others idle. It prints "METHOD NANOSECONDS" for
 * each method that waits. Arguments: threads for each lock, their turns, and the hold in us.
 * With one more, it says that it is ready and begins with the ReentrantLock.
 */
public final class Contention {
    private static final Ledger LEDGER = new Ledger();
    private static final Lock LOCK = new ReentrantLock();
    private static final Lock WRITER = new ReentrantReadWriteLock(true).writeLock();
    private static final StampedLock STAMPED = new StampedLock();
    private static final Semaphore PERMITS = new Semaphore(1);
    private static long holdNs;

    private Contention() {
    }

    static final class Ledger {
    }

    interface Turn {
        long waitAndHold() throws InterruptedException;
    }

    public static void main(String[] args) throws Exception {
        int threads = Integer.parseInt(args[0]);
        int turns = Integer.parseInt(args[1]);
        holdNs = Long.parseLong(args[2]) * 1000;
        if (args.length > 3) {
            System.out.println("ready");
            measure("reentrant", threads, turns, Contention::reentrant);
        }
        ExecutorService pool = Executors.newFixedThreadPool(2);
        Thread idler = Runners.start("idler", () -> idle(pool));
        measure("monitor", threads, turns, Contention::monitor);
        measure("reentrant", threads, turns, Contention::reentrant);
        measure("writer", threads, turns, Contention::writer);
        measure("stamped", threads, turns, Contention::stamped);
        measure("permit", threads, turns, Contention::permit);
        idler.join();
        pool.shutdown();
    }

    private static void idle(ExecutorService pool) throws Exception {
        Object bell = new Object();
        for (int i = 0; i < 5; i++) {
            pool.submit(() -> LockSupport.parkNanos(10_000_000)).get();
            new CountDownLatch(1).await(10, TimeUnit.MILLISECONDS);
            synchronized (bell) {
                bell.wait(10);
            }
        }
    }

    private static void measure(String name, int threads, int turns, Turn turn) throws Exception {
        LongAdder waited = new LongAdder();
        Runners.runAll(threads, () -> {
            for (int i = 0; i < turns; i++) {
                waited.add(turn.waitAndHold());
            }
        });
        System.out.println(name + " " + waited);
    }

    /** Returns how long the caller has waited. */
    private static long hold(long start) {
        long waited = System.nanoTime() - start;
        LockSupport.parkNanos(holdNs);
        return waited;
    }

    private static long monitor() {
        long start = System.nanoTime();
        synchronized (LEDGER) {
            return hold(start);
        }
    }

    private static long reentrant() {
        long start = System.nanoTime();
        LOCK.lock();
        long waited = hold(start);
        LOCK.unlock();
        return waited;
    }

    private static long writer() throws InterruptedException {
        long start = System.nanoTime();
        WRITER.tryLock(1, TimeUnit.HOURS);
        long waited = hold(start);
        WRITER.unlock();
        return waited;
    }

    private static long stamped() {
        long start = System.nanoTime();
        long stamp = STAMPED.writeLock();
        long waited = hold(start);
        STAMPED.unlockWrite(stamp);
        return waited;
    }

    private static long permit() throws InterruptedException {
        long start = System.nanoTime();
        PERMITS.acquire();
        long waited = hold(start);
        PERMITS.release();
        return waited;
    }
}
