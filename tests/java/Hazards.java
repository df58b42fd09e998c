/**
 * Runs the scenarios of tests/hazards that its arguments name, each on a stack of interpreted,
 * compiled, inlined and C frames. It must run with -Xbatch and the library as an agent.
 */
public class Hazards {
    private static final int CALLS = 20_000;

    private int field;

    static native void perform(String scenario);

    static native void throughC(String scenario);

    static void inner(String scenario) {
        perform(scenario);
    }

    static void middle(String scenario) {
        throughC(scenario);
    }

    static void outer(String scenario) {
        middle(scenario);
    }

    static void descend(String scenario) {
        outer(scenario);
    }

    static int fieldOf(Hazards object) {
        return object.field;
    }

    static int overflow() {
        return overflow() + 1;
    }

    /** The JVM finds out about both of these by a SIGSEGV. */
    static void useTheJvmsFaults() {
        int caught = 0;
        for (int i = 1; i <= CALLS; i++) {
            try {
                fieldOf(i % (CALLS / 2) == 0 ? null : new Hazards());
            } catch (NullPointerException e) {
                caught++;
            }
        }
        try {
            overflow();
        } catch (StackOverflowError e) {
            caught++;
        }
        System.out.println("caught=" + caught);
    }

    public static void main(String[] args) {
        for (int i = 0; i < CALLS; i++) {
            outer(null);
        }
        for (String scenario : args) {
            if (scenario.equals("java_faults")) {
                useTheJvmsFaults();
            } else if (scenario.equals("be_subject")) {
                Thread subject = new Thread(() -> descend(scenario));
                subject.setDaemon(true);
                subject.start();
            } else {
                descend(scenario);
            }
        }
    }
}
