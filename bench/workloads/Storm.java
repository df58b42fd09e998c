import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntUnaryOperator;

/**
 * Takes away all that a walk reads: classes, methods, compiled code, threads and libraries. It runs
 * only under the harness. The arguments are the seconds to run, how often each disturbance must
 * happen, the template's class file, and the libraries.
 */
public class Storm extends ClassLoader {
    private static final int C2 = 4;
    private static final int MAX_CALLS = 50_000;
    private static final int CALLS_IN_A_BURST = 100;
    private static final int EDITIONS = 3;
    private static final int ROUNDS_BETWEEN_REDEFINITIONS = 3;
    private static final int ROUNDS_BETWEEN_COLLECTIONS = 8;
    /** glibc keeps a small stack for the next thread, and unmaps a large one. */
    private static final long[] STACK_SIZES = {1 << 20, 64 << 20, 48 << 20};
    private static final double MAX_OVERTIME_SECONDS = 90;

    private static final AtomicLong TENANTS = new AtomicLong();
    private static final AtomicLong DEOPTIMIZATIONS = new AtomicLong();
    private static final AtomicLong UNLOADED_LIBRARIES = new AtomicLong();
    private static long redefinitions;
    private static long endedThreads;
    private static String template;
    private static volatile IntUnaryOperator current;
    private static volatile boolean stopping;

    /** The tier of the calling frame: 0 in the interpreter. */
    public static native int callerLevel();

    static native long freedCode();

    static native void redefine(Class<?> type, byte[] bytes);

    /** Loads it, is sampled in it, and calls underLibrary(). Returns whether it is gone again. */
    static native boolean visitLibrary(String path);

    /** A frame that was compiled and is now interpreted has been deoptimized. */
    public static void compareLevels(int before, int after) {
        if (before > 0 && after == 0) {
            DEOPTIMIZATIONS.incrementAndGet();
        }
    }

    static byte[] bytesOf(String name, long edition) {
        return template.replace("000000", name.substring("Tenant".length()))
            .replace("edition0", "edition" + edition).getBytes(StandardCharsets.ISO_8859_1);
    }

    static IntUnaryOperator newTenant() throws ReflectiveOperationException {
        String name = "Tenant" + Long.toString(1_000_000 + TENANTS.incrementAndGet()).substring(1);
        byte[] bytes = bytesOf(name, 0);
        Class<?> type = new Storm().defineClass(name, bytes, 0, bytes.length);
        return (IntUnaryOperator) type.getConstructor().newInstance();
    }

    static void burst(IntUnaryOperator tenant) {
        for (int i = 0; i < CALLS_IN_A_BURST; i++) {
            tenant.applyAsInt(0);
        }
    }

    static void underLibrary() throws ReflectiveOperationException {
        burst(newTenant());
        burst(current);
    }

    /** Takes one tenant after another up to C2, and throws it out of that code. */
    static long heatTenants() throws ReflectiveOperationException {
        while (!stopping) {
            IntUnaryOperator tenant = newTenant();
            current = tenant;
            int calls = 0;
            while (calls < MAX_CALLS && !stopping && tenant.applyAsInt(0) < C2) {
                calls++;
            }
            burst(tenant);
            tenant.applyAsInt(1);
        }
        return 0;
    }

    static void disturb(int round, String library) throws InterruptedException {
        Worker visitor = Worker.launch(STACK_SIZES[round % STACK_SIZES.length],
            () -> UNLOADED_LIBRARIES.addAndGet(visitLibrary(library) ? 1 : 0));
        if (round % ROUNDS_BETWEEN_REDEFINITIONS == 0) {
            Class<?> type = current.getClass();
            redefine(type, bytesOf(type.getName(), redefinitions++ % EDITIONS));
        }
        if (round % ROUNDS_BETWEEN_COLLECTIONS == 0) {
            System.gc();
        }
        visitor.join();
        endedThreads++;
    }

    static Map<String, Long> counts() {
        Map<String, Long> counts = new TreeMap<>();
        counts.put("classes unloaded",
            ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount());
        counts.put("redefinitions", redefinitions);
        counts.put("deoptimizations", DEOPTIMIZATIONS.get());
        counts.put("threads ended", endedThreads);
        counts.put("libraries unloaded", UNLOADED_LIBRARIES.get());
        counts.put("code freed", freedCode());
        return counts;
    }

    /** On a slow machine the run goes on until the rarest disturbance has happened enough. */
    static boolean isDone(double overtime, long enough) {
        return overtime >= MAX_OVERTIME_SECONDS
            || overtime >= 0 && Collections.min(counts().values()) >= enough;
    }

    public static void main(String[] args) throws Exception {
        double seconds = Double.parseDouble(args[0]);
        long enough = Long.parseLong(args[1]);
        template = new String(Files.readAllBytes(Paths.get(args[2])), StandardCharsets.ISO_8859_1);
        String[] libraries = Arrays.copyOfRange(args, 3, args.length);
        current = newTenant();
        long start = System.nanoTime();
        Worker heater = Worker.launch(STACK_SIZES[0], Storm::heatTenants);
        for (int round = 0; !isDone((System.nanoTime() - start) / 1e9 - seconds, enough); round++) {
            disturb(round, libraries[round % libraries.length]);
        }
        stopping = true;
        heater.join();
        for (Map.Entry<String, Long> count : counts().entrySet()) {
            System.out.println("storm " + count);
        }
    }
}
