import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;

/**
 * Short-lived threads nap at the end of two paths in turn, while the main thread walks them with no
 * signal. Prints how often it got each stack.
 */
public class Restless extends Thread {
    private static final int NAPS = 200;
    private static final int ENOUGH = 300;

    static void left() {
        leftAgain();
    }

    static void leftAgain() {
        LockSupport.parkNanos(1);
    }

    static void right() {
        rightAgain();
    }

    static void rightAgain() {
        LockSupport.parkNanos(1);
    }

    @Override
    public void run() {
        for (int i = 0; i < NAPS; i++) {
            left();
            right();
        }
    }

    public static void main(String[] args) {
        Map<String, Integer> seen = new TreeMap<>();
        Thread[] threads = new Thread[4];
        int started = 0;
        while (started < ENOUGH) {
            for (int i = 0; i < threads.length; i++) {
                if (threads[i] == null || !threads[i].isAlive()) {
                    threads[i] = new Restless();
                    threads[i].start();
                    started++;
                }
            }
            for (String line : Probe.unhaltedStacks().split("\n")) {
                seen.merge(line, 1, Integer::sum);
            }
        }
        seen.forEach((line, count) -> System.out.println(line + "=" + count));
    }
}
