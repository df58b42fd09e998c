/** Calls, in 200 threads at once. */
public class Crowd {
    private static final int THREADS = 200;

    public static void main(String[] args) throws Exception {
        for (int i = 1; i < THREADS; i++) {
            Worker.launch(0, () -> {
                while (true) {
                    Loop.sink = Calls.descend(12, Loop.sink);
                }
            });
        }
        Calls.main(args);
    }
}
