import java.util.concurrent.locks.LockSupport;

/** A virtual thread walks itself, before and after its outer frames have gone to the heap. */
public final class Yielded {
    static void descend(int depth) {
        if (depth > 0) {
            descend(depth - 1);
            return;
        }
        Probe.self("fresh");
        LockSupport.parkNanos(20_000_000);
        Probe.self("resumed");
    }

    public static void main(String[] args) throws Exception {
        Probe.load();
        Runnable work = () -> descend(200);
        ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, work))
                .join();
    }
}
