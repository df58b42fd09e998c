import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** A program to attach to. It works in bursts, and obeys the lines of its input until that ends. */
public final class Resident {
    private static final List<Class<?>> CLASSES = new ArrayList<>();
    private static volatile long sink;

    public static void main(String[] args) throws Exception {
        daemon("resident-worker-with-a-long-name", Resident::work);
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line; (line = input.readLine()) != null; ) {
            if (line.equals("churn")) {
                daemon("churn", Resident::churn);
            } else if (line.equals("latecomer")) {
                daemon("latecomer-with-a-long-name", Resident::work);
            } else if (line.startsWith("load ")) {
                for (File library : new File(line.substring("load ".length())).listFiles()) {
                    System.load(library.getPath());
                }
            } else if (line.startsWith("classes ")) {
                defineClasses(Integer.parseInt(line.substring("classes ".length())));
            }
            System.out.println("done");
        }
    }

    private static Thread daemon(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private static void work() {
        while (true) {
            burst(2_000_000);
            LockSupport.parkNanos(4_000_000);
        }
    }

    private static void burst(long nanos) {
        for (long end = System.nanoTime() + nanos; System.nanoTime() < end; ) {
            long state = sink;
            for (int i = 0; i < 10_000; i++) {
                state = state * 6364136223846793005L + (state >>> 33);
            }
            sink = state;
        }
    }

    private static void churn() {
        while (true) {
            daemon("brief", () -> burst(300_000));
            LockSupport.parkNanos(2_000_000);
        }
    }

    private static void defineClasses(int count) throws Exception {
        String folder = System.getProperty("java.class.path");
        byte[] bytes = Files.readAllBytes(Paths.get(folder, "Resident$Copy000000.class"));
        String original = new String(bytes, "ISO-8859-1");
        new ClassLoader() {
            void define() throws Exception {
                for (int i = 1; i <= count; i++) {
                    byte[] copy = original.replace("Copy000000", String.format("Copy%06d", i))
                            .getBytes("ISO-8859-1");
                    Class<?> defined = defineClass(null, copy, 0, copy.length);
                    CLASSES.add(Class.forName(defined.getName(), true, this));
                }
            }
        }.define();
    }

    public static final class Copy000000 {
    }
}
