import java.util.ArrayList;
import java.util.List;

/** Starts threads of the kind that -Dvirtual asks for, from code that JDK 8 can compile. */
public final class Runners {
    private Runners() {
    }

    public interface Job {
        void run() throws Exception;
    }

    public static Thread start(String name, Job job) throws ReflectiveOperationException {
        Runnable body = () -> {
            try {
                job.run();
            } catch (Exception e) {
                e.printStackTrace();
                System.exit(1);
            }
        };
        Thread thread = new Thread(body);
        if (Boolean.getBoolean("virtual")) {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            thread = (Thread) Class.forName("java.lang.Thread$Builder")
                    .getMethod("unstarted", Runnable.class).invoke(builder, body);
        }
        thread.setName(name);
        thread.start();
        return thread;
    }

    /** Runs `count` threads of each job at once. */
    public static void runAll(int count, Job... jobs) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (Job job : jobs) {
            for (int i = 0; i < count; i++) {
                threads.add(start("runner-" + threads.size(), job));
            }
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
