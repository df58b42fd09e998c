import java.lang.reflect.Method;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** The stepping test's cases for continuations and virtual threads. Takes the warm-up rounds. */
public final class SteppingContinuations {
    interface Case {
        void run() throws Exception;
    }

    static final long LIMIT = 1_000_000;
    static final ContinuationScope OUTER = new ContinuationScope("outer");
    static final ContinuationScope INNER = new ContinuationScope("inner");
    static final RuntimeException FAILURE = new IllegalStateException();
    static final BlockingQueue<Runnable> READY = new LinkedBlockingQueue<>();
    static final Object LOCK = new Object();
    /** The JVM thaws a chunk of under 500 words whole, and a larger one a frame at a time. */
    static final int LARGE = Integer.getInteger("large", 22);
    static final int SMALL = 1;
    static long limit; // 0 while warming up. A branch on it would trap in the stepped code.
    static volatile boolean surprise;
    static volatile long sink;
    static Only only = new Only();

    static class Only {
        long get() {
            return 1;
        }
    }

    static class Second extends Only {
        long get() {
            return 2;
        }
    }

    private SteppingContinuations() {}

    static void step(Runnable slice) {
        Stepper.start(limit);
        try {
            slice.run();
        } finally {
            Stepper.stop();
        }
    }

    static void finish(Continuation continuation) {
        while (!continuation.isDone()) {
            step(continuation::run);
        }
    }

    static void finish(Runnable body) {
        finish(new Continuation(OUTER, body));
    }

    static void pause() {
        if (Thread.currentThread().isVirtual()) {
            Thread.yield();
        } else {
            Continuation.yield(OUTER);
        }
    }

    static void outlinedTwice() {
        pause();
        pause();
    }

    /** Has arguments on the stack. It yields again on the way back, with its callers frozen. */
    static long outlinedWide(int depth, Runnable leaf, long a, long b, long c, long d, long e,
            long f, long g, long h, long i, long j, long k, long l, long m, long n, long o) {
        if (depth == 0) {
            leaf.run();
            return a;
        }
        long sum = outlinedWide(depth - 1, leaf, b, c, d, e, f, g, h, i, j, k, l, m, n, o, a + 1);
        if (depth == 2) {
            pause();
        }
        if (surprise && depth == SMALL) {
            sum *= 31; // never seen before, so compiled code traps
        }
        return sum + only.get() + a + b + c + d + e + f + g + h + i + j + k + l + m + n + o;
    }

    static void wide(int depth, Runnable leaf) {
        sink = outlinedWide(depth, leaf, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    }

    static void interpretedWide(int depth, Runnable leaf) {
        wide(depth, leaf);
        pause();
    }

    static void outlinedThrow() {
        pause();
        throw FAILURE;
    }

    static void throwing() {
        try {
            finish(() -> wide(LARGE, SteppingContinuations::outlinedThrow));
        } catch (IllegalStateException e) {
            sink++;
        }
    }

    static void pinned() {
        finish(new Continuation(OUTER, () -> {
            Continuation.pin();
            if (Continuation.yield(OUTER)) {
                throw new AssertionError("a pinned continuation yielded");
            }
            Continuation.unpin();
        }) {
            @Override
            protected void onPinned(Continuation.Pinned reason) {
                sink++;
            }
        });
    }

    static void nested() {
        Continuation inner = new Continuation(INNER, () -> {
            Continuation.yield(INNER);
            pause();
        });
        finish(() -> {
            inner.run();
            inner.run();
        });
    }

    /** Acts on a suspended continuation, after a collection that makes it thaw by frames. */
    static void disturbed(Case disturbance) throws Exception {
        Continuation continuation =
                new Continuation(OUTER, () -> wide(SMALL, SteppingContinuations::pause));
        step(continuation::run);
        if (limit > 0) {
            System.gc();
        }
        disturbance.run();
        finish(continuation);
    }

    /** The calling thread is its carrier. */
    static Thread startVirtual(Runnable body) throws Exception {
        Method maker = Class.forName("java.lang.ThreadBuilders").getDeclaredMethod(
                "newVirtualThread", Executor.class, String.class, int.class, Runnable.class);
        maker.setAccessible(true);
        Thread thread = (Thread) maker.invoke(null, (Executor) READY::add, "stepped", 0, body);
        thread.start();
        return thread;
    }

    static void carry(Thread thread) throws InterruptedException {
        while (thread.isAlive()) {
            step(READY.take());
        }
    }

    static void outlinedLock() {
        synchronized (LOCK) {
            sink++;
        }
    }

    static void outlinedWait() {
        synchronized (LOCK) {
            try {
                LOCK.wait();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    /** Another virtual thread takes the lock. Running the result makes it let go. */
    static Runnable hold() throws Exception {
        startVirtual(() -> {
            synchronized (LOCK) {
                Thread.yield();
            }
        });
        READY.take().run();
        return READY.take();
    }

    /** Starts a thread and steps it until it is preempted, with its oldest frames frozen. */
    static Thread preempted(Runnable blocking) throws Exception {
        Thread thread = startVirtual(() -> interpretedAfterPause(blocking));
        step(READY.take());
        step(READY.take());
        return thread;
    }

    static void interpretedAfterPause(Runnable blocking) {
        pause();
        blocking.run();
    }

    /** The thread is woken, loses the lock to another, and gets it at its second try. */
    static void contended() throws Exception {
        Runnable release = hold();
        Thread thread = preempted(SteppingContinuations::outlinedLock);
        release.run();
        Runnable woken = READY.take();
        release = hold();
        step(woken);
        release.run();
        carry(thread);
    }

    /** The lock is free by the time that the thread is frozen, so it is thawed at once. */
    static void cancelled() throws Exception {
        CountDownLatch held = new CountDownLatch(1);
        Stepper.expectLateOwner();
        new Thread(() -> {
            synchronized (LOCK) {
                held.countDown();
                Stepper.awaitPreemption();
            }
            Stepper.endPreemption();
        }).start();
        held.await();
        carry(preempted(SteppingContinuations::outlinedLock));
    }

    static void waiting() throws Exception {
        Thread thread = preempted(SteppingContinuations::outlinedWait);
        synchronized (LOCK) {
            LOCK.notify();
        }
        carry(thread);
    }

    static void warm(int rounds, Case work) throws Exception {
        limit = 0;
        for (int i = 0; i < rounds; i++) {
            work.run();
        }
    }

    static void run(int warmUp, Case work) throws Exception {
        warm(warmUp, work);
        limit = LIMIT;
        work.run();
    }

    /** The first frame to go is the oldest thawed one, and the next are still frozen. */
    static void deoptimization(int warmUp) throws Exception {
        warm(warmUp, () -> disturbed(() -> { }));
        run(0, () -> disturbed(() -> surprise = true));
        warm(warmUp, () -> disturbed(() -> { }));
        run(0, () -> disturbed(() -> only = (Only) Class.forName("SteppingContinuations$Second")
                .getDeclaredConstructor().newInstance()));
    }

    public static void main(String[] args) throws Exception {
        int warmUp = Integer.parseInt(args[0]);
        Stepper.followContinuations();
        run(warmUp, () -> carry(startVirtual(() -> wide(1, SteppingContinuations::pause))));
        run(warmUp, () -> finish(SteppingContinuations::outlinedTwice));
        run(warmUp, () -> finish(() -> wide(LARGE, SteppingContinuations::outlinedTwice)));
        run(warmUp, () -> finish(() -> interpretedWide(1, () -> interpretedWide(0, () -> { }))));
        run(warmUp, SteppingContinuations::throwing);
        run(warmUp, SteppingContinuations::pinned);
        run(warmUp, SteppingContinuations::nested);
        if (!System.getProperty("java.vm.info").contains("interpreted")) {
            deoptimization(warmUp);
        }
        if (Runtime.version().feature() >= 24) {
            for (int i = 0; i < 10 * warmUp; i++) {
                outlinedLock();
            }
            run(Math.min(warmUp, 20), SteppingContinuations::contended);
            run(0, SteppingContinuations::cancelled);
            run(Math.min(warmUp, 300), SteppingContinuations::waiting);
        }
        Stepper.report();
    }
}
