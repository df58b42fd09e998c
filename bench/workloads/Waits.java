import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.util.Random;
import java.util.concurrent.Semaphore;

/**
 * The main thread computes and waits in three ways, and prints the share of its time in each. A
 * second argument adds as many parked threads.
 */
public final class Waits {
    private static final String[] NAMES = {"compute", "sleep", "lock", "socket"};
    private static final int[] USUAL_MILLIS = {12, 9, 6, 3};
    private static final Object MONITOR = new Object();
    private static final Semaphore ASKED = new Semaphore(0);
    private static final Semaphore HELD = new Semaphore(0);
    private static volatile int holdMillis;

    static void compute(int millis) {
        for (long end = System.nanoTime() + millis * 1_000_000L; System.nanoTime() < end; ) {
            Loop.sink++;
        }
    }

    static void sleep(int millis) throws InterruptedException {
        Thread.sleep(millis);
    }

    static void lock(int millis) {
        holdMillis = millis;
        ASKED.release();
        HELD.acquireUninterruptibly();
        synchronized (MONITOR) {
            Loop.sink++;
        }
    }

    static void socket(Socket silent, int millis) throws IOException {
        silent.setSoTimeout(millis);
        try {
            Loop.sink += silent.getInputStream().read();
        } catch (SocketTimeoutException e) {
            Loop.sink++;
        }
    }

    static void holdOnRequest() {
        for (;;) {
            ASKED.acquireUninterruptibly();
            synchronized (MONITOR) {
                HELD.release();
                java.util.concurrent.locks.LockSupport.parkNanos(holdMillis * 1_000_000L);
            }
        }
    }

    static void perform(int kind, int millis, Socket silent) throws Exception {
        if (kind == 0) {
            compute(millis);
        } else if (kind == 1) {
            sleep(millis);
        } else if (kind == 2) {
            lock(millis);
        } else {
            socket(silent, millis);
        }
    }

    public static void main(String[] args) throws Exception {
        Thread holder = new Thread(Waits::holdOnRequest, "holder");
        holder.setDaemon(true);
        holder.start();
        Parked.park(args.length > 1 ? Integer.parseInt(args[1]) : 0);
        Random random = new Random(1);
        long[] nanos = new long[NAMES.length];
        long total = 0;
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket server = new ServerSocket(0, 1, loopback);
                Socket silent = new Socket(loopback, server.getLocalPort())) {
            while (total < Double.parseDouble(args[0]) * 1e9) {
                int kind = random.nextInt(NAMES.length);
                int millis = 1 + random.nextInt(4 * USUAL_MILLIS[kind]);
                long start = System.nanoTime();
                perform(kind, millis, silent);
                long took = System.nanoTime() - start;
                nanos[kind] += took;
                total += took;
            }
        }
        for (int kind = 0; kind < NAMES.length; kind++) {
            System.out.println(NAMES[kind] + "=" + 100.0 * nanos[kind] / total);
        }
        System.out.println("seconds=" + total / 1e9);
    }
}
