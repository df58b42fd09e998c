/** Makes the JVM on POWER take SIGTRAP again and again: for null checks and for safepoint polls. */
public final class Traps {
    private static volatile Traps nothing;
    private static volatile long sink;

    private Traps() {}

    private static native void start();

    private static native int inside();

    private static native void stop();

    private int answer() {
        return 1;
    }

    private static void provoke() {
        for (int i = 0; i < 200; i++) {
            try {
                sink += (i == 0 ? nothing : new Traps()).answer();
            } catch (NullPointerException e) {
                sink++;
            }
        }
    }

    /** The arguments are the library, and how many samples are wanted inside the handler. */
    public static void main(String[] args) {
        System.load(args[0]);
        Thread main = Thread.currentThread();
        Thread poller = new Thread(() -> {
            while (true) {
                main.getStackTrace();
            }
        });
        poller.setDaemon(true);
        for (int i = 0; i < 300; i++) {
            provoke();
        }
        poller.start();
        int wanted = Integer.parseInt(args[1]);
        start();
        while (inside() < wanted) {
            provoke();
        }
        stop();
    }
}
