import java.lang.management.ManagementFactory;

/** Has its classes loaded and its code hot before the probe comes, by attach or by JNI. */
public class LateStart {
    private static final int CALLS = 100_000;

    /** By reflection, since JDK 8 keeps the attach API off the compiler's class path. */
    static void attachProbe() throws ReflectiveOperationException {
        String pid = ManagementFactory.getRuntimeMXBean().getName().split("@")[0];
        Class<?> api = Class.forName("com.sun.tools.attach.VirtualMachine");
        Object vm = api.getMethod("attach", String.class).invoke(null, pid);
        api.getMethod("loadAgentPath", String.class).invoke(vm, Probe.LIBRARY);
    }

    static int work(Runnable step) {
        step.run();
        return step.hashCode();
    }

    static final class Step implements Runnable {
        boolean armed;

        @Override
        public void run() {
            if (armed) {
                Probe.self("late");
            }
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Step step = new Step();
        for (int i = 0; i < CALLS; i++) {
            work(step);
        }
        if (args[0].equals("Agent_OnAttach")) {
            attachProbe();
        }
        step.armed = true;
        work(step);
    }
}
