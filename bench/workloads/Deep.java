/** Calls, below 900 frames of three methods that take turns. */
public class Deep {
    private static final int DEPTH = 900;

    static long first(int depth) {
        return depth == 0 ? Calls.descend(0, Loop.sink) : second(depth - 1) + 1;
    }

    static long second(int depth) {
        return depth % 7 == 1 ? first(depth - 1) : third(depth) * 3;
    }

    static long third(int depth) {
        return first(Math.max(depth - 2, 0)) ^ 5;
    }

    public static void main(String[] args) throws Exception {
        Loop.run(args, () -> first(DEPTH));
    }
}
