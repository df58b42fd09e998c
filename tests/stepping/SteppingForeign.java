import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/** The stepping test's cases for the foreign function API. Arguments as for Stepping. */
public final class SteppingForeign {
    static final Linker LINKER = Linker.nativeLinker();
    static final MethodHandle QSORT =
            downcall("qsort", FunctionDescriptor.ofVoid(ADDRESS, JAVA_LONG, JAVA_LONG, ADDRESS));
    static final MethodHandle CRITICAL_CBRT =
            downcall("cbrt", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_DOUBLE), critical());

    private SteppingForeign() {}

    static MethodHandle downcall(String name, FunctionDescriptor type, Linker.Option... options) {
        MemorySegment function = LINKER.defaultLookup().find(name).orElseThrow();
        return LINKER.downcallHandle(function, type, options);
    }

    /** A call that leaves the thread "in Java". JDK 22 renamed the option. */
    static Linker.Option critical() {
        try {
            return (Linker.Option) (Runtime.version().feature() < 22
                    ? Linker.Option.class.getMethod("isTrivial").invoke(null)
                    : Linker.Option.class.getMethod("critical", boolean.class).invoke(null, false));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static int compare(long a, long b) {
        Stepper.checkpoint();
        return Long.compare(a, b);
    }

    public static void main(String[] args) throws Exception {
        FunctionDescriptor type = FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG);
        MethodHandle compare = MethodHandles.lookup()
                .findStatic(SteppingForeign.class, "compare", type.toMethodType());
        MemorySegment comparator = LINKER.upcallStub(compare, type, Arena.global());
        MemorySegment array = Arena.global().allocate(32);
        Stepper.step(Integer.parseInt(args[0]), Long.parseLong(args[1]), () -> {
            try {
                QSORT.invokeExact(array, 4L, 8L, comparator);
                return (double) CRITICAL_CBRT.invokeExact(27.0);
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        });
        Stepper.report();
    }
}
