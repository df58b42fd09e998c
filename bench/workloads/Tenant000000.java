import java.util.function.IntUnaryOperator;

/**
 * The template of Storm's classes. A copy has its own digits in the names of its methods too, so a
 * frame of an earlier copy makes a call that the bytecode cannot. A redefinition changes only the
 * string, so every edition has the same calls at the same bcis.
 */
public class Tenant000000 implements IntUnaryOperator {
    private static final int DEPTH = Tenant000000.class.getName().hashCode() & 3;
    private static long sum;

    static long leaf000000(long x) {
        return x * 31 + "edition0".charAt((int) x & 7);
    }

    static long dive000000(int depth, long x, int surprise) {
        if (depth > 0) {
            return dive000000(depth - 1, x + "edition0".length(), surprise) + 1;
        }
        return surprise == 0 ? leaf000000(x) : leaf000000(-x) / surprise;
    }

    /** Returns its own tier. A surprise other than 0 takes a branch that C2 has left out. */
    @Override
    public int applyAsInt(int surprise) {
        int level = Storm.callerLevel();
        for (int i = 0; i < 5 * "edition0".length(); i++) {
            sum += dive000000(DEPTH, sum, surprise);
        }
        if (surprise != 0) {
            sum = 0;
        }
        Storm.compareLevels(level, Storm.callerLevel());
        return level;
    }
}
