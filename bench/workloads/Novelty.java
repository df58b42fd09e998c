import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/**
 * Defines as many classes as the first argument says, each with a name of its own, and runs each
 * under a deep stack that never comes again. With "keep" after that, it keeps them, prints "ready"
 * and goes on working. It then answers each line of input with its longest pause since the last.
 */
public final class Novelty extends ClassLoader {
    private static final int CLASSES_IN_LOADER = 500;
    private static final AtomicLong LONGEST_PAUSE = new AtomicLong();

    /** The template. A copy has digits in place of the Xs. */
    public static final class OnceXXXXXXX implements LongConsumer {
        @Override
        public void accept(long path) {
            left(path, 200);
        }
    }

    public static void left(long path, int depth) {
        if (depth > 0 && (path >> depth % 61 & 1) == 0) {
            left(path, depth - 1);
        } else if (depth > 0) {
            right(path, depth - 1);
        } else {
            for (int i = 0; i < 2000; i++) {
                Loop.sink++;
            }
        }
    }

    static void right(long path, int depth) {
        left(path, depth);
    }

    LongConsumer define(String template, int number) throws ReflectiveOperationException {
        String digits = Integer.toString(10_000_000 + number).substring(1);
        byte[] bytes = template.replace("XXXXXXX", digits).getBytes(ISO_8859_1);
        return (LongConsumer) defineClass(null, bytes, 0, bytes.length).getConstructor()
                .newInstance();
    }

    static String template() throws IOException {
        String folder = System.getProperty("java.class.path");
        byte[] bytes = Files.readAllBytes(Paths.get(folder, "Novelty$OnceXXXXXXX.class"));
        return new String(bytes, ISO_8859_1);
    }

    static void workAndWatch() {
        for (long last = System.nanoTime(); ; ) {
            left(0, 3);
            long now = System.nanoTime();
            LONGEST_PAUSE.accumulateAndGet(now - last, Math::max);
            last = now;
        }
    }

    public static void main(String[] args) throws Exception {
        String template = template();
        List<Object> kept = new ArrayList<>();
        Novelty loader = null;
        for (int number = 0; number < Double.parseDouble(args[0]); number++) {
            if (number % CLASSES_IN_LOADER == 0) {
                loader = new Novelty();
            }
            LongConsumer once = loader.define(template, number);
            once.accept(number * 0x9e3779b97f4a7c15L);
            if (args.length > 1) {
                kept.add(once);
            }
        }
        System.gc();
        long unloaded = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
        System.out.println(kept.isEmpty() ? "unloaded classes: " + unloaded : "ready");
        if (!kept.isEmpty()) {
            Thread worker = new Thread(Novelty::workAndWatch);
            worker.setDaemon(true);
            worker.start();
            while (System.in.read() >= 0) {
                System.out.println("longest pause, ms: " + LONGEST_PAUSE.getAndSet(0) / 1e6);
            }
            Loop.sink += kept.size();
        }
    }
}
