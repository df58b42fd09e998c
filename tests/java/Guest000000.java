import java.util.function.LongUnaryOperator;

/** The template of CodeChurn's classes. The digits in a copy's name shape its code. */
public class Guest000000 implements LongUnaryOperator {
    private static final int NUMBER = Integer.parseInt("Guest000000".substring(5));

    static long mix(long x) {
        return NUMBER % 2 == 0 ? x * 31 + (x >>> 7) : x ^ Long.rotateLeft(x, 9) / 3;
    }

    static long recurse(int depth, long x) {
        return depth == 0 ? mix(x) : recurse(depth - 1, x + depth) + 1;
    }

    @Override
    public long applyAsLong(long x) {
        return repeat(x);
    }

    /** Static, because a hidden class cannot be named in a stack map of JDK 8's javac. */
    static long repeat(long x) {
        for (int i = 0; i < 10; i++) {
            x += NUMBER % 3 == 0 ? mix(x) + System.nanoTime() : recurse(NUMBER % 7, x);
        }
        return x;
    }
}
