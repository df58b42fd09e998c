import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.CountDownLatch;

/**
 * A thread spends its time in heavy(), which has no safepoint. The next one is in cheap(), so
 * coarse debug records put the blame there. Once the code is compiled, it takes as many
 * samples with the probe as its argument says, or with none waits for its input to end.
 */
public final class Misleading implements Runnable {
    private static final int WARM_CALLS = 200_000;
    private static volatile long sink = 3;

    private final CountDownLatch warm = new CountDownLatch(1);
    private int tid;

    static long heavy(long x) {
        x = (x | 1) * 31 / (x % 1021 | 1) / (x % 509 | 1);
        return x + Long.MAX_VALUE / (x | 1) % (x / 7 | 1);
    }

    static void cheap(long x) {
        apart(x);
    }

    static void apart(long x) {
        sink += x;
    }

    static void outer() {
        cheap(heavy(heavy(heavy(heavy(sink)))));
    }

    @Override
    public void run() {
        try {
            String self = Files.readSymbolicLink(Paths.get("/proc/thread-self")).toString();
            tid = Integer.parseInt(self.substring(self.lastIndexOf('/') + 1));
        } catch (java.io.IOException e) {
            throw new AssertionError(e);
        }
        for (long calls = 0; ; calls++) {
            outer();
            if (calls == WARM_CALLS) {
                warm.countDown();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Misleading work = new Misleading();
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
        work.warm.await();
        if (args.length == 0) {
            System.out.println("ready");
            System.in.read();
            return;
        }
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            Thread.sleep(1);
            Probe.other("sample " + i, work.tid, null);
        }
    }
}
