import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import one.profiler.AsyncProfiler;
import surefoot.Label;
import surefoot.Surefoot;

/**
 * Does a piece of work with a profiler off and on in turn, and prints the CPU time of each. The
 * arguments are the work, the pairs of turns, the profiler's options, and async-profiler's library
 * or nothing for Surefoot.
 */
public final class Costs {
    private static final int DEPTH = 50;
    private static final long TURN_NS = 500_000_000;
    private static final ReentrantLock FAIR = new ReentrantLock(true);
    private static final Object MONITOR = new Object();
    private static final Object[] KEPT = new Object[1024];
    private static final BufferedReader PARENT =
            new BufferedReader(new InputStreamReader(System.in));
    private static AsyncProfiler peer;

    private Costs() {
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("label")) {
            timeLabels();
            return;
        }
        peer = args.length > 3 ? AsyncProfiler.getInstance(args[3]) : null;
        Loop.Work work = workNamed(args[0]);
        int rounds = 0;
        for (int turn = 0; turn < (args[0].equals("javac") ? 24 : 2); turn++) {
            long end = System.nanoTime() + TURN_NS;
            for (rounds = 0; System.nanoTime() < end; rounds++) {
                work.once();
            }
        }
        turn(work, rounds, args[2]);
        for (int pairs = Integer.parseInt(args[1]); pairs > 0; pairs--) {
            long idle = turn(work, 0, args[2]); // what any start and stop cost
            long off = turn(work, rounds, null);
            System.out.println("turn " + off + " " + (turn(work, rounds, args[2]) - idle));
        }
    }

    /** The JVM's own clock of the process has ticks of 10 ms, so the parent is asked. */
    private static long cpuTime() throws Exception {
        System.out.println("time?");
        return Long.parseLong(PARENT.readLine());
    }

    private static long turn(Loop.Work work, int rounds, String options) throws Exception {
        if (options != null && peer != null) {
            peer.execute("start," + options);
        } else if (options != null) {
            Surefoot.start(options);
        }
        long start = cpuTime();
        for (int i = 0; i < rounds; i++) {
            work.once();
        }
        if (options != null && peer != null) {
            peer.execute("stop," + options);
        } else if (options != null) {
            Surefoot.stop();
        }
        return cpuTime() - start;
    }

    private static Loop.Work workNamed(String name) throws Exception {
        switch (name) {
            case "javac":
                return Javac.work();
            case "objects":
                return () -> deep(DEPTH, Costs::objects);
            case "monitor":
                return () -> together(Costs::monitor);
            case "reentrant":
                return () -> together(Costs::reentrant);
            case "pages":
                return () -> deep(DEPTH, Costs::pages);
            default:
                throw new IllegalArgumentException(name);
        }
    }

    private static long deep(int depth, Loop.Work work) throws Exception {
        return depth == 0 ? work.once() : deep(depth - 1, work) + 1;
    }

    private static long together(Loop.Work work) throws Exception {
        CyclicBarrier start = new CyclicBarrier(4);
        Worker[] workers = new Worker[start.getParties()];
        for (int i = 0; i < workers.length; i++) {
            workers[i] = Worker.launch(0, () -> start.await() + deep(DEPTH, work));
        }
        for (Worker worker : workers) {
            worker.join();
        }
        return 0;
    }

    private static long objects() {
        for (int i = 0; i < 100_000; i++) {
            KEPT[i % KEPT.length] = new long[i % 16];
        }
        return 0;
    }

    /** The owner waits, or else the others would only spin. */
    private static long monitor() {
        for (int i = 0; i < 200; i++) {
            synchronized (MONITOR) {
                LockSupport.parkNanos(1000);
            }
            LockSupport.parkNanos(1000);
        }
        return 0;
    }

    private static long reentrant() {
        for (int i = 0; i < 2000; i++) {
            FAIR.lock();
            Thread.yield();
            FAIR.unlock();
        }
        return 0;
    }

    /** Cutting the file takes its pages away, so the next round faults on each again. */
    private static long pages() throws Exception {
        final int size = 16 << 20;
        File path = File.createTempFile("costs", null, new File("/dev/shm"));
        try (RandomAccessFile file = new RandomAccessFile(path, "rw")) {
            path.delete();
            MappedByteBuffer map = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, size);
            for (int at = 0; at < size; at += 4096) {
                map.put(at, (byte) 1);
            }
            file.setLength(0);
        }
        return 0;
    }

    /** Each value is another String, and each label escapes as it does in a real program. */
    private static void timeLabels() {
        final int count = 20_000_000;
        String[] ids = new String[1024];
        for (int i = 0; i < ids.length; i++) {
            ids[i] = Long.toHexString(i * 0x9e3779b97f4a7c15L);
        }
        for (int turn = 0; turn < 10; turn++) {
            long start = System.nanoTime();
            for (int i = 0; i < count; i++) {
                label(ids[i % ids.length]);
            }
            System.out.println("label " + (double) (System.nanoTime() - start) / count);
        }
    }

    private static void label(String id) {
        try (Label trace = Surefoot.label("trace", id)) {
            if (Loop.sink < 0) {
                Loop.sink = 0;
            }
        }
    }
}
