import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import one.profiler.AsyncProfiler;

/**
 * Runs a workload with async-profiler on only inside this main method, which is thus the root of
 * every true stack of the thread. The arguments are the library, its options, a class and seconds.
 */
public class Profiled {
    public static void main(String[] args) throws Throwable {
        // Unlike reflection, a method handle puts no C frames under the workload.
        MethodHandle workload = MethodHandles.lookup().findStatic(
            Class.forName(args[2]), "main", MethodType.methodType(void.class, String[].class));
        AsyncProfiler profiler = AsyncProfiler.getInstance(args[0]);
        profiler.execute("start," + args[1]);
        workload.invokeExact(new String[] {args[3]});
        profiler.execute("stop," + args[1]);
    }
}
