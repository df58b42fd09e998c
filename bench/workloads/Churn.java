import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Random;

/** Exceptions, reflection, method handles and garbage: the thread keeps entering the VM. */
public class Churn {
    static final Deque<byte[]> LIVE = new ArrayDeque<>();

    public static long thrower(int depth) {
        if (depth == 0) {
            throw new IllegalStateException();
        }
        return thrower(depth - 1) + 1;
    }

    public static long garbage(int size) {
        LIVE.add(new byte[size]);
        return LIVE.size() > 20_000 ? LIVE.remove().length : new int[3][size / 64].length;
    }

    public static void main(String[] args) throws Exception {
        Method reflected = Churn.class.getMethod("garbage", int.class);
        MethodHandle handle = MethodHandles.lookup()
            .findStatic(Churn.class, "thrower", MethodType.methodType(long.class, int.class));
        Random random = new Random(1);
        Loop.run(args, () -> {
            try {
                return (long) handle.invokeExact(random.nextInt(12));
            } catch (Throwable expected) {
                return (Long) reflected.invoke(null, 64 + random.nextInt(4096));
            }
        });
    }
}
