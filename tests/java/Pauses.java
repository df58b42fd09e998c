/** With an argument, it sleeps once and then waits once for the collector. */
public final class Pauses {
    private static Object[] live;

    private Pauses() {
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 3_000_000; i++) {
            live = new Object[] {live};
        }
        if (args.length > 0) {
            nap();
            System.gc();
        }
    }

    private static void nap() throws InterruptedException {
        Thread.sleep(300);
    }
}
