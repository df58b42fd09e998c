import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.LockSupport;

/**
 * Programs for the profiler's tests; the first argument picks one. Work is measured in CPU time, so
 * the expected profile does not depend on the speed or the load of the machine.
 */
public final class Workload {
    private static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    private static volatile long sink;

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "shares":
                shares();
                break;
            case "exit":
                burn(100);
                System.exit(Integer.parseInt(args[1]));
                break;
            case "halt":
                burn(100);
                Runtime.getRuntime().halt(0);
                break;
            case "idle":
                burn(100);
                System.out.println("ready");
                System.in.read();
                break;
            case "brief-threads":
                briefThreads();
                break;
            case "many-threads":
                manyThreads();
                break;
            case "thread-churn":
                churnThreads();
                break;
            case "kernel":
                readRandomBytes();
                break;
            case "mixed":
                mixed();
                break;
            case "switching":
                switchAndSettle();
                break;
            case "gc":
                collectGarbage();
                break;
            case "deep":
                descend(Integer.parseInt(args[1]));
                break;
            case "maze":
                maze();
                break;
            case "names":
                oddNames();
                break;
            case "child":
                startChild();
                break;
            default:
                runNative(args[0]);
        }
    }

    private static long cpuDeadline(int millis) {
        return THREADS.getCurrentThreadCpuTime() + millis * 1_000_000L;
    }

    private static boolean before(long deadline) {
        return THREADS.getCurrentThreadCpuTime() < deadline;
    }

    static void burn(int millis) {
        for (long deadline = cpuDeadline(millis); before(deadline); ) {
            long state = sink;
            for (int i = 0; i < 100_000; i++) {
                state = state * 6364136223846793005L + (state >>> 33);
            }
            sink = state;
        }
    }

    private static void shares() throws InterruptedException {
        Thread other = new Thread(() -> burn(200));
        other.start();
        other.join();
        major();
    }

    private static void major() {
        burn(600);
    }

    private static void briefThreads() throws InterruptedException {
        for (int i = 0; i < 500; i++) {
            Thread thread = new Thread(Workload::brief);
            thread.start();
            thread.join();
        }
    }

    /** Prints the most timers that the process had. */
    private static void churnThreads() throws Exception {
        long most = 0;
        for (int i = 1; i <= 8000; i++) {
            Thread thread = new Thread();
            thread.start();
            thread.join();
            Thread.sleep(i % 2);
            if (i % 200 == 0) {
                List<String> timers = Files.readAllLines(Paths.get("/proc/self/timers"));
                most = Math.max(most, timers.stream().filter(s -> s.startsWith("ID:")).count());
            }
        }
        System.out.println(most);
    }

    private static void brief() {
        burn(2);
    }

    /** Opens files while 300 threads wait, and then has each of the threads work. */
    private static void manyThreads() throws Exception {
        CountDownLatch go = new CountDownLatch(1);
        for (int i = 0; i < 300; i++) {
            new Thread(() -> crowd(go)).start();
        }
        List<InputStream> files = new ArrayList<>();
        try {
            while (files.size() < 180) {
                files.add(new FileInputStream("/dev/null"));
            }
        } finally {
            go.countDown();
        }
    }

    private static void crowd(CountDownLatch go) {
        try {
            go.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
        burn(3);
    }

    private static void readRandomBytes() throws IOException {
        byte[] buffer = new byte[8192];
        try (InputStream random = new FileInputStream("/dev/urandom")) {
            for (long deadline = cpuDeadline(500); before(deadline); ) {
                for (int i = 0; i < 100; i++) {
                    sink += random.read(buffer);
                }
            }
        }
    }

    /** Computes and reads in bursts far shorter than a tick. Prints the milliseconds of each. */
    private static void mixed() throws IOException {
        ByteBuffer buffer = ByteBuffer.allocateDirect(4 << 20);
        long computing = 0;
        long reading = 0;
        try (FileChannel zeros = FileChannel.open(Paths.get("/dev/zero"))) {
            while (computing + reading < 3_000_000_000L) {
                long start = THREADS.getCurrentThreadCpuTime();
                compute(ThreadLocalRandom.current().nextInt(300_000));
                long middle = THREADS.getCurrentThreadCpuTime();
                zeros.read(buffer, 0);
                buffer.rewind();
                computing += middle - start;
                reading += THREADS.getCurrentThreadCpuTime() - middle;
            }
        }
        System.out.println(computing / 1_000_000 + " " + reading / 1_000_000);
    }

    private static long perfEvents() {
        return Arrays.stream(new File("/proc/self/fd").listFiles())
                .filter(Workload::isPerfEvent)
                .count();
    }

    private static boolean isPerfEvent(File descriptor) {
        try {
            return Files.readSymbolicLink(descriptor.toPath()).toString().contains("perf_event");
        } catch (IOException closedMeanwhile) {
            return false;
        }
    }

    private static void switchOften() {
        for (long deadline = cpuDeadline(500); before(deadline); ) {
            compute(ThreadLocalRandom.current().nextInt(100_000));
            LockSupport.parkNanos(1000);
        }
    }

    /** Prints the milliseconds of each part, and how many perf events each left missing. */
    private static void switchAndSettle() {
        long events = perfEvents();
        int switching = 0;
        int steady = 0;
        for (; switching < 20_000 && perfEvents() >= events; switching += 500) {
            switchOften();
        }
        long missing = events - perfEvents();
        for (int i = 0; i < 2; i++, switching += 500) {
            switchOften();
        }
        for (; steady < 1000 || steady < 20_000 && perfEvents() < events; steady += 500) {
            burn(500);
        }
        System.out.printf("%d %d %d %d%n", switching, missing, steady, events - perfEvents());
    }

    private static void compute(int steps) {
        long state = sink;
        for (int i = 0; i < steps; i++) {
            state = state * 6364136223846793005L + (state >>> 33);
        }
        sink = state;
    }

    private static void collectGarbage() {
        List<int[]> live = new ArrayList<>();
        for (int i = 0; i < 500_000; i++) {
            live.add(new int[2]);
        }
        for (int i = 0; i < 5; i++) {
            System.gc();
        }
        sink = live.size();
    }

    private static void descend(int depth) {
        if (depth > 1) {
            descend(depth - 1);
        } else {
            burn(100);
        }
    }

    /** Hardly any stack comes twice. */
    private static void maze() {
        for (long deadline = cpuDeadline(500), path = 1; before(deadline); path += 0x9e3779b9L) {
            left(path, 400);
        }
    }

    private static void left(long path, int depth) {
        if (depth > 0 && (path >> depth % 32 & 1) == 0) {
            left(path, depth - 1);
        } else if (depth > 0) {
            right(path, depth - 1);
        }
        sink++;
    }

    private static void right(long path, int depth) {
        left(path, depth);
    }

    /** No Java source can hold such a name, so it is put into the class file. */
    private static void oddNames() throws Exception {
        String folder = System.getProperty("java.class.path");
        byte[] original = Files.readAllBytes(Paths.get(folder, "Workload$Odd.class"));
        byte[] patched = new String(original, "ISO-8859-1")
                .replace("XXXXXXXXXXXXXX", "a\n\033 \300\200\303\251\355\240\275\355\270\200")
                .getBytes("ISO-8859-1");
        Class<?> odd = new ClassLoader() {
            Class<?> define() {
                return defineClass(null, patched, 0, patched.length);
            }
        }.define();
        ((Runnable) odd.getConstructor().newInstance()).run();
    }

    public static final class Odd implements Runnable {
        @Override
        public void run() {
            oddXXXXXXXXXXXXXX();
        }

        private void oddXXXXXXXXXXXXXX() {
            for (long i = 0; i < 20_000_000; i++) {
                count++;
            }
        }

        private volatile long count;
    }

    /** A second JVM runs and ends before this one works. */
    private static void startChild() throws Exception {
        new ProcessBuilder(System.getProperty("java.home") + "/bin/java", "-cp",
                System.getProperty("java.class.path"), "Workload", "deep", "1")
                .inheritIO().start().waitFor();
        major();
    }

    private static void runNative(String mode) {
        System.load(System.getProperty("workload.library"));
        System.out.println(runInC(mode));
    }

    private static native int runInC(String mode);
}
