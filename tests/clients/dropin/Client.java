package dropin;

import java.lang.management.ManagementFactory;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.ObjectName;

/** Sets up the stacks that agct_client walks. Its first line is a walk, whatever the scene. */
public class Client {
    private static final int CALLS = 30_000;
    private static long sink;

    static native void walk(boolean isWanted);

    static native void walkNewThread();

    static native void walkThread(int tid);

    static native void startSampling(boolean unwinds);

    /** Prints the samples and returns true, if there are enough. */
    static native boolean finishSampling();

    static void inner(boolean isWanted) {
        sink++;
        walk(isWanted);
    }

    static void outer(boolean isWanted) {
        sink += 3;
        inner(isWanted);
    }

    /** Has no branch that is first taken at the end, which would deoptimize it. */
    static void hot() {
        boolean[] wanted = new boolean[CALLS];
        wanted[CALLS - 1] = true;
        for (boolean isWanted : wanted) {
            outer(isWanted);
        }
    }

    static long mix(long x) {
        return x * x % 1_000_003 + x / 7;
    }

    static long compute(long x) {
        for (int i = 0; i < 1000; i++) {
            x = mix(x + i);
        }
        return x;
    }

    static void sample() {
        for (int i = 0; i < 1000; i++) {
            sink = compute(sink);
        }
        startSampling(false);
        while (!finishSampling()) {
            sink = compute(sink);
        }
    }

    static long readClock() {
        return System.nanoTime();
    }

    /** Once compiled, this calls C code without leaving Java state. */
    static long readClockOften() {
        long sum = 0;
        for (int i = 0; i < 100; i++) {
            sum += readClock();
        }
        return sum;
    }

    static void sampleInC() {
        for (int i = 0; i < 2000; i++) {
            sink += readClockOften();
        }
        startSampling(true);
        while (!finishSampling()) {
            sink += readClockOften();
        }
    }

    /** A thread dump has the ids of the JVM's own threads: in hexadecimal until JDK 18. */
    static void walkThreadsOfJvm() throws Exception {
        String dump = (String) ManagementFactory.getPlatformMBeanServer()
            .invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"),
                "threadPrint", new Object[] {null}, new String[] {String[].class.getName()});
        for (String name : new String[] {"VM Thread", "C1 CompilerThread", "Service Thread"}) {
            Matcher line = Pattern.compile("\"" + name + ".* nid=(\\w+)").matcher(dump);
            line.find();
            walkThread(Integer.decode(line.group(1)));
        }
    }

    public static void main(String[] args) throws Exception {
        walk(true);
        switch (args[0]) {
            case "hot":
                hot();
                break;
            case "sample":
                sample();
                break;
            case "unwind":
                sampleInC();
                break;
            case "threads":
                walkNewThread();
                walkThreadsOfJvm();
                break;
            case "child":
                new ProcessBuilder("cat", "/proc/self/status").inheritIO().start().waitFor();
                break;
            case "wait":
                System.out.println("waiting");
                System.in.read();
                break;
            default:
                break;
        }
    }
}
