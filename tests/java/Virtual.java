import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Virtual threads that know their own stacks and times. Arguments: a scene, milliseconds. */
public final class Virtual {
    private static final AtomicLong PARKED = new AtomicLong();
    private static final Object MONITOR = new Object();
    private static final Object[] KEPT = new Object[1 << 14];
    private static final List<Thread> THREADS = new ArrayList<>();
    private static final CountDownLatch NEVER = new CountDownLatch(1);
    private static final CountDownLatch INITIALIZING = new CountDownLatch(1);
    private static volatile long sink;
    private static long end;

    /** One thread's way down, which no other shares. */
    static final class Descent implements Runnable {
        private final boolean[] turns;
        private StackTraceElement[] truth;

        Descent(int depth, int seed) {
            Random random = new Random(seed);
            turns = new boolean[depth];
            for (int i = 0; i < depth; i++) {
                turns[i] = random.nextBoolean();
            }
        }

        @Override
        public void run() {
            while (goesOn()) {
                sink = left(0);
            }
            StringBuilder line = new StringBuilder("truth " + Thread.currentThread().getName());
            for (StackTraceElement frame : truth) {
                line.append(' ').append(frame.getMethodName()).append(':');
                line.append(frame.getLineNumber());
            }
            System.out.println(line);
        }

        long left(int at) {
            if (at == turns.length) {
                return bottom();
            }
            return 1 + (turns[at] ? left(at + 1) : right(at + 1, 1, 2, 3, 4, 5, 6, 7));
        }

        long right(int at, long a, long b, long c, long d, long e, long f, long g) {
            if (at == turns.length) {
                return bottom();
            }
            return a + g + (turns[at] ? left(at + 1) : right(at + 1, b, c, d, e, f, g, a));
        }

        long bottom() {
            long sum = 0;
            for (int i = 0; i < 12; i++) {
                if (i % 2 == 0) {
                    Thread.yield();
                } else {
                    LockSupport.parkNanos(1000); // a yield may give no other thread a turn
                }
                sum += compute();
            }
            return sum;
        }

        /** Long beside a thaw, whose samples are marked: on cold caches that takes 20 us. */
        long compute() {
            if (truth == null) {
                truth = Thread.currentThread().getStackTrace();
            }
            long sum = 0;
            for (int i = 0; i < 50000; i++) {
                byte[] garbage = new byte[100];
                KEPT[(int) (sum >>> 20) & KEPT.length - 1] = garbage;
                for (int j = 0; j < 200; j++) {
                    sum = (sum ^ sum >>> 7) * 6364136223846793005L + j;
                }
            }
            return sum;
        }
    }

    private static boolean goesOn() {
        return System.nanoTime() < end;
    }

    private static ThreadFactory factory(String name) throws Exception {
        Class<?> builder = Class.forName("java.lang.Thread$Builder");
        Object virtual = Thread.class.getMethod("ofVirtual").invoke(null);
        builder.getMethod("name", String.class).invoke(virtual, name);
        return (ThreadFactory) builder.getMethod("factory").invoke(virtual);
    }

    private static void start(String name, Runnable work) throws Exception {
        Thread thread = factory(name).newThread(work);
        thread.start();
        THREADS.add(thread);
    }

    private static ExecutorService executor(String name) throws Exception {
        Method make = Executors.class.getMethod("newThreadPerTaskExecutor", ThreadFactory.class);
        return (ExecutorService) make.invoke(null, factory(name));
    }

    private static void known(long nanos) {
        LockSupport.parkNanos(nanos);
    }

    private static void alternate() {
        Random random = new Random(Thread.currentThread().getId());
        while (goesOn()) {
            long start = System.nanoTime();
            known(random.nextInt(600_000_000));
            PARKED.addAndGet(System.nanoTime() - start);
            LockSupport.parkNanos(random.nextInt(100_000_000));
        }
    }

    private static void recurse() throws Exception {
        for (int i = 0; i < 6; i++) {
            start("descent-" + i, new Descent(i % 2 == 0 ? 50 : 500, i));
        }
        for (int i = 0; i < 100; i++) {
            start("sleeper", Virtual::alternate);
        }
        for (int i = 0; goesOn(); i++) {
            KEPT[i & KEPT.length - 1] = new byte[400];
        }
    }

    private static void hold(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    /** StructuredTaskScope changes from JDK to JDK, but stands on this. */
    private static Object holdInScope(int count, CountDownLatch latch) throws Exception {
        Class<?> type = Class.forName("jdk.internal.misc.ThreadFlock");
        Object flock = type.getMethod("open", String.class).invoke(null, "scope");
        for (int i = 0; i < count; i++) {
            Thread thread = factory("in-scope").newThread(() -> hold(latch));
            type.getMethod("start", Thread.class).invoke(flock, thread);
        }
        hold(latch);
        return type.getMethod("close").invoke(flock);
    }

    /** Each thread opens a scope of `width`. The first in an innermost one is unlike the others. */
    private static void branch(int depth, int width, CountDownLatch leaves) {
        try {
            Class<?> type = Class.forName("jdk.internal.misc.ThreadFlock");
            Object flock = type.getMethod("open", String.class).invoke(null, "scope");
            Runnable work = depth > 1 ? () -> branch(depth - 1, width, leaves) : () -> {
                leaves.countDown();
                hold(NEVER);
            };
            for (int i = 0; i < width; i++) {
                Thread thread = factory(depth > 1 ? "branch" : i > 0 ? "leaf" : "first")
                    .newThread(work);
                type.getMethod("start", Thread.class).invoke(flock, thread);
            }
            hold(NEVER);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    private static void tree(int depth, int width) throws Exception {
        CountDownLatch leaves = new CountDownLatch((int) Math.pow(width, depth));
        new Thread(() -> branch(depth, width, leaves)).start();
        hold(leaves);
        stay();
    }

    /** Leaves the JDK's table large, and nearly empty. */
    private static void burst(int count) throws Exception {
        CountDownLatch latch = new CountDownLatch(1);
        for (int i = 0; i < count; i++) {
            start("early", () -> hold(latch));
        }
        latch.countDown();
        for (Thread thread : THREADS) {
            thread.join();
        }
        for (int i = 0; i < 5; i++) {
            start("late-" + i, () -> hold(NEVER));
        }
        stay();
    }

    /** A few among many whose walks are dear. */
    private static void needles(int count) throws Exception {
        CountDownLatch sunk = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            start(i % (count / 5) == 0 ? "needle-" + i : "hay", () -> sink(300, sunk));
        }
        hold(sunk);
        stay();
    }

    private static void sink(int depth, CountDownLatch sunk) {
        if (depth > 0) {
            sink(depth - 1, sunk);
            return;
        }
        sunk.countDown();
        hold(NEVER);
    }

    private static void stay() throws Exception {
        System.out.println("ready");
        System.in.read();
        System.exit(0);
    }

    private static void crowd(int each) throws Exception {
        CountDownLatch latch = new CountDownLatch(1);
        ExecutorService large = executor("in-executor");
        for (int i = 0; i < each; i++) {
            start("alone", () -> hold(latch));
            large.execute(() -> hold(latch));
        }
        for (int i = 0; !Boolean.getBoolean("plain") && i < each / 4; i++) {
            ExecutorService small = executor("in-small-executor");
            for (int j = 0; j < 4; j++) {
                small.execute(() -> hold(latch));
            }
            executor("owner").submit((Callable<?>) () -> holdInScope(2, latch));
        }
        ExecutorService platform = Executors.newSingleThreadExecutor();
        platform.submit((Callable<?>) () -> holdInScope(each / 2, latch));
        stay();
    }

    private static void pinned() {
        sink = Pinning.VALUE;
    }

    /** A class's initializer runs below a native frame, so its thread cannot leave the carrier. */
    static final class Pinning {
        static final long VALUE = System.nanoTime();

        static {
            INITIALIZING.countDown();
            while (goesOn()) {
                LockSupport.parkNanos(end - System.nanoTime());
            }
        }
    }

    private static void enter() {
        synchronized (MONITOR) {
            sink = 1;
        }
    }

    private static void waitOnIt() {
        Object own = new Object();
        synchronized (own) {
            try {
                own.wait((end - System.nanoTime()) / 1000000);
            } catch (InterruptedException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    private static void waits() throws Exception {
        synchronized (MONITOR) {
            start("pinned", Virtual::pinned);
            hold(INITIALIZING);
            start("second", Virtual::pinned);
            start("", () -> known(end - System.nanoTime()));
            start("blocked", Virtual::enter);
            start("waiting", Virtual::waitOnIt);
            Thread.sleep((end - System.nanoTime()) / 1000000);
        }
    }

    private static void fall(int depth) throws Exception {
        if (depth > 0) {
            fall(depth - 1);
            return;
        }
        Thread.sleep(50);
        java.lang.reflect.Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        ((sun.misc.Unsafe) field.get(null)).putInt(8, 1);
    }

    public static void main(String[] arguments) throws Exception {
        end = System.nanoTime() + Long.parseLong(arguments[1]) * 1000000;
        switch (arguments[0]) {
            case "recurse":
                recurse();
                break;
            case "crowd":
                crowd(Integer.parseInt(arguments[1]));
                break;
            case "tree":
                tree(Integer.parseInt(arguments[1]), Integer.getInteger("width"));
                break;
            case "burst":
                burst(Integer.parseInt(arguments[1]));
                break;
            case "needles":
                needles(Integer.parseInt(arguments[1]));
                break;
            case "waits":
                waits();
                break;
            default:
                start("descent", new Descent(50, 0));
                executor("falling").submit(() -> {
                    fall(100);
                    return null;
                }).get();
        }
        for (Thread thread : THREADS) {
            thread.join();
        }
        long collections = 0;
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
            collections += bean.getCollectionCount();
        }
        System.out.println("parked " + PARKED.get() / 1e9 + " collections " + collections);
    }
}
