/** Java calls C, which calls Java, twice over. */
public class Sandwich implements Runnable {
    private static final int CALLS = 20_000;
    private static final String[] LABELS = {null, "hot"};

    private final Runnable filling;
    private static String label;

    Sandwich(Runnable filling) {
        this.filling = filling;
    }

    @Override
    public void run() {
        Probe.callThroughC(filling);
    }

    static final class Filling implements Runnable {
        @Override
        public void run() {
            Probe.self(label);
        }
    }

    public static void main(String[] args) {
        Probe.load();
        Runnable sandwich = new Sandwich(new Sandwich(new Filling()));
        for (int i = 0; i <= CALLS; i++) {
            label = LABELS[i / CALLS];
            sandwich.run();
        }
    }
}
