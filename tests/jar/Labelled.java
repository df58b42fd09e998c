import java.util.concurrent.locks.LockSupport;
import surefoot.Label;
import surefoot.Surefoot;

/**
 * Threads serve requests for some seconds. Each method that works is named after the endpoint that
 * labels it, so every sample can be checked.
 */
public final class Labelled {
    private static final Object GATE = new Object();
    private static volatile Object sink;

    private Labelled() {
    }

    public static void main(String[] args) throws Exception {
        long end = System.nanoTime() + (long) (Double.parseDouble(args[0]) * 1e9);
        Runners.runAll(3, () -> {
            for (int request = 0; System.nanoTime() < end; request++) {
                serve(request);
            }
        });
    }

    private static void serve(int request) {
        try (Label trace = Surefoot.label("trace", Long.toHexString(System.nanoTime()));
                Label endpoint = Surefoot.label("endpoint", request % 3 == 0 ? "/cart" : "/menü")) {
            if (request % 3 == 0) {
                cart();
            } else {
                try (Label inner = Surefoot.label("endpoint", "/inner")) {
                    inner();
                }
                menu();
            }
        }
        plain();
    }

    private static void cart() {
        work();
    }

    private static void inner() {
        work();
    }

    private static void menu() {
        work();
    }

    private static void plain() {
        work();
    }

    private static void work() {
        for (int i = 0; i < 4000; i++) {
            sink = new int[40];
        }
        synchronized (GATE) {
            LockSupport.parkNanos(50_000);
        }
        LockSupport.parkNanos(200_000);
    }
}
