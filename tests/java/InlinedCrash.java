import java.lang.reflect.Field;
import sun.misc.Unsafe;

/**
 * Crashes inside inlined calls, in the scene that the argument names. The tests keep the methods
 * whose names start with "top" from being inlined, and find lines by the comments on them.
 */
public final class InlinedCrash {
    private static final Unsafe UNSAFE = unsafe();
    private static final long UNMAPPED = 1L << 44;
    private static final int WARM_UP = 30_000;
    private static final InlinedCrash INSTANCE = new InlinedCrash();
    private static long good;

    private final Unsafe own = UNSAFE;
    private Cell cell = new Cell();
    private Sink sink = new MemorySink();
    private int calls;

    private InlinedCrash() {}

    static final class Cell {
        int value;
    }

    abstract static class Sink {
        abstract void accept(Unsafe unsafe, long address);
    }

    static final class MemorySink extends Sink {
        @Override
        void accept(Unsafe unsafe, long address) {
            unsafe.putLong(address, 1); // accept
        }
    }

    static void write(long address) {
        UNSAFE.putInt(address, 42); // write
    }

    static void middle(long address) {
        write(address); // middle
    }

    static void outer(long address) {
        middle(address); // outer
    }

    static void topWrite(long address) {
        outer(address); // topWrite
    }

    static int read(long address) {
        return UNSAFE.getInt(address); // read
    }

    static int topRead(long address) {
        return read(address); // topRead
    }

    static void topLoop(long last, int rounds) {
        for (int i = rounds; i >= 0; i--) {
            outer(good + (last - good) * ((i - 1) >>> 31)); // topLoop
        }
    }

    void pass(long address) {
        calls++;
        sink.accept(own, address); // pass
        calls++;
    }

    void topInstance(long address) {
        pass(address); // topInstance
    }

    static void topPair(long first, long second) {
        middle(first); // topPair first
        middle(second); // topPair second
    }

    static void choose(long address, int way) {
        if (way == 0) {
            write(address); // choose early
            return;
        }
        write(address); // choose late
    }

    static void topChoice(long address, int way) {
        choose(address, way); // topChoice
        INSTANCE.calls++;
    }

    static void topBranch(long address, int way) {
        if (way == 0) {
            write(address); // topBranch then
        } else {
            write(address); // topBranch else
        }
    }

    static void topSwitch(long address, int way) {
        switch (way) {
            case 0:
                write(address); // topSwitch case
                break;
            case 1:
                middle(address);
                break;
            case 2:
                outer(address);
                break;
            default:
                write(address); // topSwitch default
        }
        INSTANCE.calls++;
    }

    static int add(long address) {
        return UNSAFE.getAndAddInt(null, address, 1); // add
    }

    static int topAdd(long address) {
        return add(address); // topAdd
    }

    static boolean swap(long address) {
        return UNSAFE.compareAndSwapInt(null, address, 0, 0); // swap
    }

    static boolean topSwap(long address) {
        return swap(address); // topSwap
    }

    static void set(Cell target) {
        target.value = 1; // set
    }

    static void topField(long address, InlinedCrash holder) {
        write(address);
        set(holder.cell); // topField
        write(address);
    }

    /** Needs -XX:-UseCompressedOops. */
    static InlinedCrash withWildCell(long address) throws NoSuchFieldException {
        InlinedCrash holder = new InlinedCrash();
        Field field = InlinedCrash.class.getDeclaredField("cell");
        UNSAFE.putLong(holder, UNSAFE.objectFieldOffset(field), address);
        return holder;
    }

    static void play(String scene, long address, int round) throws NoSuchFieldException {
        boolean isLast = address != good;
        switch (scene) {
            case "write":
                topWrite(address);
                break;
            case "read":
                topRead(address);
                break;
            case "loop":
                topLoop(address, 3);
                break;
            case "instance":
                INSTANCE.topInstance(address);
                break;
            case "first":
                topPair(address, good + 8);
                break;
            case "second":
                topPair(good + 8, address);
                break;
            case "early":
                topChoice(address, round % 2);
                break;
            case "late":
                topChoice(address, 1 - round % 2);
                break;
            case "then":
                topBranch(address, round % 2);
                break;
            case "else":
                topBranch(address, 1 - round % 2);
                break;
            case "case":
                topSwitch(address, round % 4);
                break;
            case "default":
                topSwitch(address, 3 - round % 4);
                break;
            case "add":
                topAdd(address);
                break;
            case "swap":
                topSwap(address);
                break;
            case "field":
                topField(good, isLast ? withWildCell(address) : INSTANCE);
                break;
            default:
                throw new IllegalArgumentException(scene);
        }
    }

    /** A second argument makes it wait for a line of input between warming up and crashing. */
    public static void main(String[] arguments) throws Exception {
        String scene = arguments[0];
        good = UNSAFE.allocateMemory(16);
        if (scene.equals("osr")) {
            topLoop(UNMAPPED, 20 * WARM_UP);
        }
        for (int round = 0; round < WARM_UP; round++) {
            play(scene, good, round);
        }
        if (arguments.length > 1) {
            System.out.println("ready");
            System.in.read();
        }
        play(scene, UNMAPPED, 0);
    }

    private static Unsafe unsafe() {
        try {
            Field field = Unsafe.class.getDeclaredField("theUnsafe");
            field.setAccessible(true);
            return (Unsafe) field.get(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
