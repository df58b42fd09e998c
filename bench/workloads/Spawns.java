/** Starts threads that do nothing. */
public final class Spawns {
    static long spawn() throws InterruptedException {
        Thread thread = new Thread();
        thread.start();
        thread.join();
        return 1;
    }

    public static void main(String[] args) throws Exception {
        Loop.run(args, Spawns::spawn);
    }
}
