/** Tiny methods behind megamorphic calls: samples land in prologues, epilogues and stubs. */
public class Calls {
    interface Step {
        long apply(long x);
    }

    abstract static class Shape {
        abstract long area(long x);
    }

    static final Step[] STEPS = {
        x -> x + 1, x -> x * 3, x -> x ^ 5, x -> x >>> 1, x -> fib((int) (x & 3)),
    };
    static final Shape[] SHAPES = {
        new Shape() { long area(long x) { return x * x; } },
        new Shape() { long area(long x) { return x + 7; } },
        new Shape() { synchronized long area(long x) { return x - 2; } },
    };

    static long fib(int n) {
        return n < 2 ? n : fib(n - 1) + fib(n - 2);
    }

    static long descend(int depth, long x) {
        if (depth > 0) {
            return descend(depth - 1, x) + 1;
        }
        for (int i = 0; i < 3000; i++) {
            x = SHAPES[i % SHAPES.length].area(STEPS[i % STEPS.length].apply(x));
        }
        return x;
    }

    public static void main(String[] args) throws Exception {
        Loop.run(args, () -> descend(12, Loop.sink));
    }
}
