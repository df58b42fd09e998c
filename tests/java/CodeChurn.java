import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Array;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.function.LongUnaryOperator;

/** Loads, compiles and drops one renamed copy of a class after another, under constant walks. */
public class CodeChurn extends ClassLoader {
    private static final String TEMPLATE = "Guest000000";
    private static final int GUESTS = 300;
    private static final int CALLS = 10_000;
    private static final int GUESTS_BETWEEN_COLLECTIONS = 5;
    private static final boolean HIDDEN = Boolean.getBoolean("hidden");
    static volatile long sink;

    static native void startWalking();

    /** Tells the walker's judge which guest alone may be on the stack. */
    static native void announce(int guest);

    static native void stopAndReport();

    /** Its loader is the application's, but it is unloaded by itself. It needs JDK 15. */
    static Class<?> defineHidden(byte[] bytes) throws ReflectiveOperationException {
        Class<?> option = Class.forName("java.lang.invoke.MethodHandles$Lookup$ClassOption");
        Object none = Array.newInstance(option, 0);
        return ((MethodHandles.Lookup) MethodHandles.Lookup.class
            .getMethod("defineHiddenClass", byte[].class, boolean.class, none.getClass())
            .invoke(MethodHandles.lookup(), bytes, true, none)).lookupClass();
    }

    Class<?> defineGuest(byte[] template, int number) throws ReflectiveOperationException {
        String name = String.format("Guest%06d", number);
        byte[] bytes = new String(template, StandardCharsets.ISO_8859_1).replace(TEMPLATE, name)
            .getBytes(StandardCharsets.ISO_8859_1);
        return HIDDEN ? defineHidden(bytes) : defineClass(name, bytes, 0, bytes.length);
    }

    static void runGuest(byte[] template, int number) throws ReflectiveOperationException {
        announce(number);
        Class<?> type = new CodeChurn().defineGuest(template, number);
        LongUnaryOperator guest = (LongUnaryOperator) type.getConstructor().newInstance();
        for (int i = 0; i < CALLS; i++) {
            sink += guest.applyAsLong(i);
        }
    }

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        byte[] template = Files.readAllBytes(Paths.get(args[0], TEMPLATE + ".class"));
        Probe.load();
        startWalking();
        for (int number = 1; number <= GUESTS; number++) {
            runGuest(template, number);
            if (number % GUESTS_BETWEEN_COLLECTIONS == 0) {
                System.gc();
            }
        }
        stopAndReport();
        long unloaded = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
        System.out.println("unloaded_classes=" + unloaded);
    }
}
