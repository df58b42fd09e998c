import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * The cases of the stepping test. Arguments: warm-up rounds, the most instructions for one case,
 * and the names of the cases to run (default all). Methods named "interpreted..." are meant to be
 * excluded from compilation, and those named "outlined..." from inlining.
 */
public final class Stepping {
    interface Step {
        long apply(long x);
    }

    abstract static class Shape {
        abstract long area(long x);
    }

    static class Late {
        static final long VALUE = outlinedProbe(7);
    }

    static final Step[] STEPS = {x -> x + 1, x -> x * 3, x -> x ^ 5, Stepping::outlinedFib};
    static final Shape[] SHAPES = {
        new Shape() {
            long area(long x) {
                return x * x;
            }
        },
        new Shape() {
            long area(long x) {
                return interpretedWide(x, 1, 2, 3, 4, 5, 6, 7, 8);
            }
        },
        new Shape() {
            synchronized long area(long x) {
                return outlinedProbe(x);
            }
        },
    };
    static final byte[] BYTES = new byte[700];
    static final Object[] FROM = new Object[40];
    static final String[] TO = new String[40];
    static final BigInteger BIG = BigInteger.ONE.shiftLeft(700).subtract(BigInteger.TEN);
    static final WeakReference<Object> WEAK = new WeakReference<>(BYTES);
    static final RuntimeException FAILURE = new IllegalStateException();
    static final int BRINK = 150;
    static volatile int seed = 3;
    static volatile int rounds; // of the thread that asks for safepoints
    static volatile boolean spinning;
    static volatile boolean surprise;
    static volatile Object nothing;

    private Stepping() {}

    static native int throughC(int x);

    synchronized native double manyArguments(
            int a, long b, Object c, int d, long e, int f, double g, int h);

    static int calledFromC(int x) {
        return x > 1 ? throughC(x - 2) : (int) outlinedProbe(x);
    }

    static long outlinedProbe(long x) {
        Stepper.checkpoint();
        return x;
    }

    static long outlinedFib(long x) {
        long n = x & 3;
        return n < 2 ? n : outlinedFib(n - 1) + outlinedFib(n - 2);
    }

    static long interpretedWide(long a, int b, int c, int d, int e, int f, int g, int h, int i) {
        return outlinedWide(a, b, c, d, e, f, g, h, i) + 1;
    }

    static long outlinedWide(long a, int b, int c, int d, int e, int f, int g, int h, int i) {
        return outlinedProbe(a + b + c + d + e + f + g + h + i);
    }

    static long calls() {
        long x = seed;
        for (int i = 0; i < 12; i++) {
            x = SHAPES[i % SHAPES.length].area(STEPS[i % STEPS.length].apply(x));
            switch ((int) x & 7) {
                case 0:
                    x += 3;
                    break;
                case 1:
                    x *= 5;
                    break;
                case 2:
                    x ^= 7;
                    break;
                case 3:
                    x -= 9;
                    break;
                case 5:
                    x <<= 1;
                    break;
                default:
                    x++;
            }
        }
        return x;
    }

    static long outlinedThrower(int depth) {
        if (depth == 0) {
            throw FAILURE;
        }
        synchronized (FAILURE) {
            int less = depth - 1;
            return (depth % 3 == 0 ? interpretedThrower(less) : outlinedThrower(less)) + 1;
        }
    }

    static long interpretedThrower(int depth) {
        return outlinedThrower(depth) + 1;
    }

    static long exceptions() {
        long caught = 0;
        try {
            outlinedThrower(7);
        } catch (IllegalStateException e) {
            caught += outlinedProbe(1);
        }
        try {
            caught += nothing.hashCode();
        } catch (NullPointerException e) {
            caught += outlinedProbe(2);
        }
        try {
            caught += BYTES[seed * 1000] / (seed - 3);
        } catch (ArrayIndexOutOfBoundsException e) {
            caught += outlinedProbe(3);
        }
        return caught;
    }

    static double math() {
        double x = seed + 0.5;
        return Math.pow(x, 0.3) + Math.sin(x) + Math.cos(x * 1e9) + Math.tan(x) + Math.log(x)
                + Math.log10(x) + Math.exp(x) + x % 1.3 + (long) (x * 1e30) + Math.sqrt(x)
                + System.nanoTime() + System.currentTimeMillis();
    }

    static long intrinsics(MessageDigest[] digests, Cipher cipher) throws Exception {
        CRC32 crc = new CRC32();
        Adler32 adler = new Adler32();
        crc.update(BYTES);
        adler.update(BYTES, 0, 100);
        System.arraycopy(FROM, 0, TO, 0, FROM.length);
        long sum = crc.getValue() + adler.getValue() + BIG.multiply(BIG.add(BIG)).bitLength();
        for (MessageDigest digest : digests) {
            digest.update(BYTES, 0, 130);
        }
        sum += cipher.update(BYTES, 0, 64).length + BIG.multiply(BIG).signum();
        return sum + (Arrays.equals(BYTES, BYTES.clone()) ? 1 : 0) + FROM.clone().length;
    }

    static Object allocation() {
        Map<Object, Object> map = new HashMap<>();
        map.put(new Object(), new int[3][seed]);
        map.put(WEAK.get(), new byte[seed * 100_000]);
        List<Object> list = new ArrayList<>(map.values());
        return list instanceof Cloneable ? list.toString().intern() : list;
    }

    static long natives(Stepping self) {
        try {
            self.manyArguments(seed - 4, 2, self, 4, 5, 6, 7, 8);
        } catch (IllegalStateException e) {
            outlinedProbe(0);
        }
        return throughC(seed) + (long) self.manyArguments(1, 2, self, 4, 5, 6, 7, 8);
    }

    static long inlinedTrap(long x) {
        return surprise ? outlinedProbe(x) * 31 : x;
    }

    static long outlinedTrap(long x) {
        return inlinedTrap(x) + 1;
    }

    /** Loading a second subclass deoptimizes the frames that relied on there being one. */
    static class Only {
        long get() {
            return 1;
        }
    }

    static class Second extends Only {
        long get() {
            return 2;
        }
    }

    static Only only = new Only();

    static long interpretedLoader() throws Exception {
        if (surprise) {
            only = (Only) Class.forName("Stepping$Second").getDeclaredConstructor().newInstance();
            surprise = false;
            Stepper.start(100_000);
        }
        return outlinedProbe(1);
    }

    static long inlinedVictim() throws Exception {
        return only.get() + interpretedLoader() + only.get();
    }

    static long outlinedVictim(int depth) throws Exception {
        return (depth > 0 ? outlinedVictim(depth - 1) : 0) + inlinedVictim();
    }

    static long outlinedLoop(int rounds) {
        long sum = 0;
        for (int i = 0; i < rounds; i++) {
            sum += i ^ sum >> 3;
        }
        return sum;
    }

    /** 5,000 of these frames take more than 1 MB when interpreted. */
    static long outlinedDeep(int depth, long a, long b, long c, long d, long e, long f, long g,
            long h, long i, long j, long k, long l) {
        if (depth == 0) {
            Stepper.start(1000);
            return outlinedProbe(0);
        }
        return outlinedDeep(depth - 1, a, b, c, d, e, f, g, h, i, j, k, l) + 1;
    }

    /** Overflows the stack, and then once more, stepped, from a few frames above its end. */
    static int outlinedOverflow(long limit) {
        int height;
        try {
            height = outlinedOverflow(limit) + 1;
        } catch (StackOverflowError e) {
            return 0;
        }
        if (height == BRINK && limit > 0) {
            Stepper.start(limit);
            outlinedOverflow(0);
            Stepper.stop();
        }
        return height;
    }

    static void overflow(long limit) throws InterruptedException {
        Stepper.start(0); // links both methods while there is room
        Stepper.stop();
        Thread small = new Thread(null, () -> outlinedOverflow(limit), "small", 160 << 10);
        small.start();
        small.join();
    }

    static void deoptimization(int warmUp, long limit) throws Exception {
        for (int i = 0; i < warmUp; i++) {
            Stepper.sink = outlinedTrap(i) + outlinedVictim(2);
        }
        surprise = true;
        Stepper.step(0, limit, () -> outlinedTrap(seed));
        outlinedVictim(2);
        Stepper.stop();
    }

    static class Redefined {
        static long outlinedRun(Callable<?> inside) throws Exception {
            inside.call();
            return calls() + 0x1234;
        }
    }

    /** The old version of a method goes on running, and calls the new one. */
    static void redefinition(long limit) throws Exception {
        byte[] file = Files.readAllBytes(
                Paths.get(Stepping.class.getResource("Stepping$Redefined.class").toURI()));
        byte[] changed = new String(file, ISO_8859_1).replace("\u0012\u0034", "\u0012\u0035")
                .getBytes(ISO_8859_1);
        Callable<?> nothingMore = () -> 0;
        Redefined.outlinedRun(() -> {
            Stepper.redefine(Redefined.class, changed);
            Stepper.start(limit);
            return Redefined.outlinedRun(nothingMore);
        });
        Stepper.stop();
    }

    static long outlinedSpin(int until, long patience) {
        long spins = 0;
        while (rounds < until & spins < patience) {
            spins++;
            spinning = true;
        }
        return spins;
    }

    /** Another thread asks for safepoints and collections while this one is stepped. */
    static void safepoints(int warmUp, long limit) throws Exception {
        for (int i = 0; i < warmUp; i++) {
            Stepper.sink = calls() + outlinedSpin(rounds + 1, 3);
        }
        Thread stepped = Thread.currentThread();
        Thread disturber = new Thread(() -> {
            while (!Thread.interrupted()) {
                if (!spinning) { // or the stepped thread would never get out of the JVM's code
                    java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
                    continue;
                }
                Stepper.sink = stepped.getStackTrace();
                if (++rounds % 4 == 0) {
                    System.gc();
                }
                spinning = false;
            }
        });
        spinning = false;
        disturber.start();
        Stepper.step(0, limit, () -> {
            long sum = 0;
            for (int i = 0; i < 40; i++) {
                sum += outlinedSpin(rounds + 2, Long.MAX_VALUE) + calls();
            }
            return sum;
        });
        disturber.interrupt();
        disturber.join();
    }

    static Map<String, Callable<?>> repeatableCases() throws Exception {
        Stepping self = new Stepping();
        Method reflected = Stepping.class.getDeclaredMethod("outlinedProbe", long.class);
        MethodHandle direct = MethodHandles.lookup().unreflect(reflected);
        MethodHandle virtual = MethodHandles.lookup()
                .findVirtual(Step.class, "apply", MethodType.methodType(long.class, long.class));
        MethodHandle chained = MethodHandles.filterReturnValue(virtual.bindTo(STEPS[1]), direct);
        MessageDigest[] digests = {
            MessageDigest.getInstance("SHA-1"), MessageDigest.getInstance("SHA-256"),
            MessageDigest.getInstance("SHA-512"), MessageDigest.getInstance("MD5"),
        };
        Cipher cipher = Cipher.getInstance("AES/CBC/NoPadding");
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(BYTES, 0, 16, "AES"),
                new IvParameterSpec(BYTES, 0, 16));
        Arrays.fill(FROM, "x");

        Map<String, Callable<?>> cases = new LinkedHashMap<>();
        cases.put("calls", Stepping::calls);
        cases.put("exceptions", Stepping::exceptions);
        cases.put("math", Stepping::math);
        cases.put("intrinsics", () -> intrinsics(digests, cipher));
        cases.put("allocation", Stepping::allocation);
        cases.put("natives", () -> natives(self));
        cases.put("handles", () -> {
            try {
                return (long) chained.invokeExact((long) seed) + (Long) reflected.invoke(null, 1L);
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        });
        return cases;
    }

    public static void main(String[] args) throws Exception {
        int warmUp = Integer.parseInt(args[0]);
        long limit = Long.parseLong(args[1]);
        List<String> chosen = Arrays.asList(args).subList(2, args.length);
        for (Map.Entry<String, Callable<?>> entry : repeatableCases().entrySet()) {
            if (chosen.isEmpty() || chosen.contains(entry.getKey())) {
                Stepper.step(warmUp, limit, entry.getValue());
            }
        }
        if (chosen.isEmpty() || chosen.contains("loading")) {
            Stepper.step(0, 4 * limit, () -> Late.VALUE);
        }
        if (chosen.isEmpty() || chosen.contains("osr")) {
            Stepper.step(0, 3 * limit, () -> outlinedLoop(600));
        }
        if (chosen.isEmpty() || chosen.contains("deoptimization")) {
            deoptimization(warmUp, limit);
        }
        if (chosen.isEmpty() || chosen.contains("safepoints")) {
            safepoints(warmUp, limit);
        }
        if (chosen.isEmpty() || chosen.contains("signals")) {
            Stepper.signalEvery(67);
            Stepper.step(warmUp, 1500, Stepping::calls);
            Stepper.signalEvery(0);
        }
        if (chosen.isEmpty() || chosen.contains("redefinition")) {
            redefinition(limit);
        }
        if (chosen.isEmpty() || chosen.contains("deep")) {
            outlinedDeep(5000, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11);
            Stepper.stop();
        }
        if (chosen.contains("overflow")) {
            overflow(limit);
        }
        Stepper.report();
    }
}
