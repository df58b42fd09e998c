/** Runs code in builds of tests/probe/plugin.c. The arguments are a scenario and their paths. */
public class Plugins {
    /** Loads the library, has it call back, and unloads it. Each call is a turn. */
    static native void callThrough(String path, Runnable runnable);

    /** The pc of the library's frame in that turn. */
    static native long keptAddress(int turn);

    /** The library that this frame is described with now, or null. */
    static native String keptLibrary(int turn);

    /** Never returns. {@code forever} chooses a loop that has no way out even in its code. */
    static native void spinIn(String path, boolean forever);

    /** The tid of the thread that has entered the library's loop, or 0. */
    static native int spinningThread();

    static void between(String path) {
        callThrough(path, new Runnable() {
            @Override
            public void run() {
                callThrough(path, Probe.walker("between"));
            }
        });
    }

    static void onTop(String path, boolean forever) {
        Thread spinner = new Thread() {
            @Override
            public void run() {
                spinIn(path, forever);
            }
        };
        spinner.setDaemon(true);
        spinner.start();
        while (spinningThread() == 0) {
            Thread.yield();
        }
        Probe.other("top", spinningThread(), spinner);
    }

    static void describeKept(String when, int lastTurn) {
        for (int turn = 0; turn <= lastTurn; turn++) {
            System.out.println("frame " + turn + " " + when + "=" + keptLibrary(turn));
        }
    }

    static void takeTurn(int turn, String path) {
        callThrough(path, new Runnable() {
            @Override
            public void run() {
                Probe.self("turn " + turn);
                describeKept("in turn " + turn, turn);
            }
        });
        describeKept("after turn " + turn, turn);
        System.out.println("address " + turn + "=" + keptAddress(turn));
    }

    public static void main(String[] args) {
        Probe.load();
        if (args[0].equals("between")) {
            between(args[1]);
        } else if (args[0].equals("top")) {
            onTop(args[1], Boolean.parseBoolean(args[2]));
        } else {
            for (int i = 1; i < args.length; i++) {
                takeTurn(i - 1, args[i]);
            }
        }
    }
}
