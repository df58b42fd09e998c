import java.util.concurrent.locks.LockSupport;

/** A Resident with a busy thread whose name would steer a terminal, and is wide. */
public final class OddNames {
    private static volatile long sink;

    public static void main(String[] args) throws Exception {
        StringBuilder name = new StringBuilder("odd\033[2J\n");
        for (int i = 0; i < 40; i++) {
            name.append("\u6f22e\u0301");
        }
        Thread thread = new Thread(OddNames::spin, name.toString());
        thread.setDaemon(true);
        thread.start();
        Resident.main(args);
    }

    private static void spin() {
        while (true) {
            for (int i = 0; i < 100_000; i++) {
                sink++;
            }
            LockSupport.parkNanos(4_000_000);
        }
    }
}
