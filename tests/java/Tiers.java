/** Call chains that get hot and are then walked. The JVM's flags decide how they are compiled. */
public class Tiers {
    private static final int CALLS = 100_000;
    private static final String[] LABELS = {null, "hot"};
    private static long a = 1;

    /** Long enough that the call's bci takes two bytes in the debug information. */
    static long inner(String label, long x) {
        x += a * a + a * a + a * a + a * a + a * a + a * a + a * a + a * a + a * a + a * a;
        x ^= a * x + a * x + a * x + a * x + a * x + a * x + a * x + a * x + a * x + a * x;
        x -= a * a + a * a + a * a + a * a + a * a + a * a + a * a + a * a + a * a + a * a;
        Probe.self(label);
        return x;
    }

    /** Has more arguments than there are registers for them. */
    long middle(String label, int b, long c, double d, int e, int f, int g, int[] h) {
        return inner(label, b + c) + (long) d + e + f + g + h.length;
    }

    synchronized long outer(String label, int i) {
        return middle(label, i, 2, 3, 4, 5, 6, new int[1]) + 1;
    }

    /** Is called once, so only on-stack replacement can run it compiled. */
    static void loop() {
        for (int i = 0; i < 2 * CALLS; i++) {
            a += inner(LABELS[i / (2 * CALLS - 1)], i);
        }
    }

    public static void main(String[] args) {
        Probe.load();
        if (args[0].equals("loop")) {
            loop();
            return;
        }
        Tiers tiers = new Tiers();
        for (int i = 0; i <= CALLS; i++) {
            a += tiers.outer(LABELS[i / CALLS], i);
        }
    }
}
