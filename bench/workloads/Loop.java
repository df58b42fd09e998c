/** Repeats a piece of work as the first argument says: "2.5" seconds, or "40x" for 40 times. */
final class Loop {
    interface Work {
        long once() throws Exception;
    }

    static volatile long sink;

    /** Prints the rate of the second half, by when most code is compiled. */
    static void run(String[] args, Work work) throws Exception {
        if (args[0].endsWith("x")) {
            for (int left = Integer.parseInt(args[0].replace("x", "")); left > 0; left--) {
                sink += work.once();
            }
            return;
        }
        long half = (long) (Double.parseDouble(args[0]) * 1e9 / 2);
        repeat(half, work);
        System.out.println("rounds per second: " + repeat(half, work));
    }

    static double repeat(long nanos, Work work) throws Exception {
        long start = System.nanoTime();
        long rounds = 0;
        long elapsed = 0;
        while (elapsed < nanos) {
            sink += work.once();
            rounds++;
            elapsed = System.nanoTime() - start;
        }
        return rounds * 1e9 / Math.max(elapsed, 1);
    }
}
