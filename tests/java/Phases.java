import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Works in early() and then in late(), beside an idle pool and a sleeper named args[0]. */
public final class Phases {
    private static final long PHASE_NS = 400_000_000L;

    private Phases() {
    }

    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(3);
        for (int i = 0; i < 3; i++) {
            pool.submit(() -> { }).get();
        }
        Thread sleeper = new Thread(Phases::doze, args[0]);
        sleeper.setDaemon(true);
        sleeper.start();
        early();
        late();
        pool.shutdown();
    }

    private static void early() {
        spin(); // the hot line
    }

    private static void late() {
        spin();
    }

    private static void spin() {
        long end = System.nanoTime() + PHASE_NS;
        while (System.nanoTime() < end) {
            continue;
        }
    }

    private static void doze() {
        try {
            Thread.sleep(Long.MAX_VALUE);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
