import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import sun.misc.Unsafe;

/** Ends or hangs the JVM in the way that its argument names. Most ways are in tests/crash. */
public final class Crashes {
    private static final Object MONITOR = new Object();
    private static volatile double sink;
    private static volatile int spins;
    private Object next;

    private static native void inC(String way);

    private static Unsafe unsafe() throws Exception {
        Field field = Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        return (Unsafe) field.get(null);
    }

    private static Thread start(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private static void await(Thread thread, Thread.State state) {
        while (thread.getState() != state) {
            Thread.yield();
        }
    }

    private static void rest() {
        while (true) {
            LockSupport.park();
        }
    }

    private static void spin() {
        while (true) {
            spins = 1;
        }
    }

    private static void enter() {
        synchronized (MONITOR) {
            sink = 1;
        }
    }

    private static void startBystanders() {
        Runnable rest = Crashes::rest;
        for (int i = 0; i < 3; i++) {
            Thread thread = start("unnamed", rest);
            await(thread, Thread.State.WAITING);
            thread.setName("resting with a long name " + i);
        }
        await(start("\u00e9\u4e16\u001b[2J\n", Crashes::enter), Thread.State.BLOCKED);
        start("spinner", Crashes::spin);
        while (spins == 0) {
            Thread.yield();
        }
    }

    private static void fillHeap() {
        List<long[]> kept = new ArrayList<>();
        while (true) {
            kept.add(new long[1 << 17]);
        }
    }

    private static void corruptHeap() throws Exception {
        Crashes object = new Crashes();
        long name = unsafe().objectFieldOffset(Thread.class.getDeclaredField("name"));
        unsafe().putInt(Thread.currentThread(), name, 0x7ffffff1);
        long next = unsafe().objectFieldOffset(Crashes.class.getDeclaredField("next"));
        unsafe().putInt(object, next, 0x7ffffff1);
        System.gc();
        sink = object.next.hashCode();
    }

    private static int recurse(int depth) {
        return recurse(depth + 1) + 1;
    }

    private static int divide(Object object, int divisor) {
        return object.hashCode() / divisor;
    }

    private static void haveFaultsHandled() {
        for (int i = 0; i < 200000; i++) {
            try {
                sink = divide(i % 20000 == 1 ? null : MONITOR, i % 20000);
                sink = i % 50000 == 0 ? recurse(0) : 0;
            } catch (ArithmeticException | NullPointerException | StackOverflowError expected) {
                System.gc();
            }
        }
    }

    /** Once C2 has compiled it, the loop has no safepoint. */
    private static double count(int turns) {
        double sum = 2;
        for (int i = 0; i < turns; i++) {
            sum = Math.pow(sum, 0.5) + Math.log(sum + i);
        }
        return sum;
    }

    private static void stall() throws Exception {
        for (int i = 0; i < 20000; i++) {
            sink = count(10);
        }
        start("collector", () -> {
            while (true) {
                LockSupport.parkNanos(50000000);
                System.gc();
            }
        });
        System.out.println("ready");
        sink = count(Integer.MAX_VALUE - 100);
    }

    private static void fail(String way) throws Exception {
        switch (way) {
            case "unsafe":
                unsafe().putInt(8, 1);
                break;
            case "fill_heap":
                fillHeap();
                break;
            case "corrupt_heap":
                corruptHeap();
                break;
            case "handled":
                haveFaultsHandled();
                break;
            case "stall":
                stall();
                break;
            case "together":
                start("twin", () -> inC(way));
                inC(way);
                break;
            case "overflow_in_thread":
                start("deep", () -> inC("overflow")).join();
                break;
            case "exit_meanwhile":
                start("deaf", () -> inC("deaf_loop"));
                start("failing", () -> inC("segv"));
                while (new java.io.File(".").list().length == 0) {
                    Thread.sleep(1);
                }
                System.exit(0);
                break;
            case "crowd":
                for (int i = 0; i < 200; i++) {
                    start("spinner", () -> {
                        enter();
                        spin();
                    });
                }
                MONITOR.wait(1000);
                inC("give_up");
                break;
            case "churn":
                for (int i = 0; i < 2000; i++) {
                    start("brief", () -> inC("own_alternate_stack")).join();
                }
                fail("wait");
                break;
            case "wait":
                start("deaf", () -> inC("deaf_loop"));
                System.out.println("ready");
                inC(new java.util.Scanner(System.in).nextLine());
                rest();
                break;
            default:
                inC(way);
        }
    }

    public static void main(String[] arguments) throws Exception {
        System.load(System.getProperty("crashes.library"));
        synchronized (MONITOR) {
            if (Boolean.getBoolean("bystanders")) {
                startBystanders();
            }
            for (long end = System.nanoTime() + Long.getLong("work", 0) * 1000000;
                    System.nanoTime() < end;) {
                sink = count(1000);
            }
            fail(arguments[0]);
        }
    }
}
