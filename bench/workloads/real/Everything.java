import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import surefoot.Label;
import surefoot.Surefoot;

/**
 * All at once, for some seconds: javac, classes and threads that come and go, and labelled requests
 * that leak and contend. Meanwhile recordings start and stop with the options of the second
 * argument; the last, which has half of the time, goes to the file of the third.
 */
public final class Everything {
    private static final ReentrantLock LOCK = new ReentrantLock();
    private static final List<Object> LEAK = new ArrayList<>();

    private Everything() {
    }

    /** Is loaded again and again. */
    public static final class Guest implements Supplier<Object> {
        @Override
        public Object get() {
            Object[] copies = new Object[20_000];
            for (int i = 0; i < copies.length; i++) {
                copies[i] = new Guest();
            }
            return copies;
        }
    }

    public static void main(String[] args) throws Exception {
        long half = (long) (Double.parseDouble(args[0]) * 500);
        Loop.Work[] works = {Javac.work(), Everything::guest, Everything::requests};
        for (Loop.Work work : works) {
            Worker.launch(0, () -> repeat(work));
        }
        String options = args[1] + ",file=" + args[2];
        int recordings = 1;
        long end = System.currentTimeMillis() + half;
        for (; System.currentTimeMillis() < end; recordings++) {
            Surefoot.start(options);
            Thread.sleep(recordings % 8 * 20);
            Surefoot.dump(args[2] + ".html");
            Surefoot.stop();
        }
        Surefoot.start(options);
        Thread.sleep(half);
        System.gc();
        Surefoot.stop();
        Surefoot.start(args[1] + ",file=" + args[2] + ".at-exit.jfr");
        System.out.println("recordings " + recordings);
    }

    private static long repeat(Loop.Work work) throws Exception {
        while (true) {
            work.once();
        }
    }

    private static long guest() throws Exception {
        URL[] path = {Everything.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            Object guest = loader.loadClass("Everything$Guest").getConstructor().newInstance();
            ((Supplier<?>) guest).get();
        }
        Thread.sleep(5);
        return 0;
    }

    private static ExecutorService newExecutor() throws ReflectiveOperationException {
        try {
            return (ExecutorService)
                    Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        } catch (NoSuchMethodException beforeJdk21) {
            // These are daemons, like their maker. Pools of others overlap, and keep the JVM alive.
            return Executors.newFixedThreadPool(8, Thread::new);
        }
    }

    private static long requests() throws Exception {
        ExecutorService executor = newExecutor();
        List<Future<?>> requests = new ArrayList<>();
        for (int i = 0; i < 100; i++) {
            requests.add(executor.submit(Everything::request));
        }
        for (Future<?> request : requests) {
            request.get();
        }
        executor.shutdown();
        return 0;
    }

    private static Object request() throws InterruptedException {
        try (Label trace = Surefoot.label("trace", Long.toHexString(System.nanoTime()))) {
            LOCK.lock();
            try {
                Thread.sleep(1);
            } finally {
                LOCK.unlock();
            }
            synchronized (LEAK) {
                Thread.sleep(1);
                return LEAK.add(new short[2040]);
            }
        }
    }
}
