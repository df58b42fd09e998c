import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * Walks other threads, which its arguments name. A lower-case name is a thread to start and bring
 * into that state; any other is a pattern for one of the JVM's own.
 */
public class Threads {
    private static final long FOREVER = 3_600_000;
    private static final Object HELD = new Object();

    static final class Subject extends Thread {
        private volatile boolean spinning;

        Subject(String name) {
            super(name);
            setDaemon(true);
        }

        @Override
        public void run() {
            try {
                act();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }

        private void act() throws InterruptedException {
            while (true) {
                switch (getName()) {
                    case "running": case "interrupted":
                        spin();
                        break;
                    case "native": case "interrupted-native":
                        Probe.waitInC();
                        break;
                    case "sleeping":
                        Thread.sleep(FOREVER);
                        break;
                    case "waiting":
                        await(0);
                        break;
                    case "timed-waiting":
                        await(FOREVER);
                        break;
                    case "parked":
                        LockSupport.park();
                        break;
                    case "timed-parked":
                        LockSupport.parkNanos(FOREVER * 1_000_000);
                        break;
                    case "blocked":
                        enter();
                        break;
                    default:
                        throw new IllegalArgumentException(getName());
                }
            }
        }

        private void spin() {
            while (true) {
                spinning = true;
            }
        }

        private synchronized void await(long millis) throws InterruptedException {
            wait(millis);
        }

        private void enter() {
            synchronized (HELD) {
                throw new AssertionError("the main thread let go");
            }
        }

        boolean isSettled() {
            switch (getName()) {
                case "running": case "interrupted": return spinning;
                case "native": case "interrupted-native": return Probe.isWaitingInC();
                case "blocked": return getState() == State.BLOCKED;
                default: return getState() == State.WAITING || getState() == State.TIMED_WAITING;
            }
        }
    }

    static void waitUntil(BooleanSupplier condition) throws InterruptedException {
        while (!condition.getAsBoolean()) {
            Thread.sleep(1);
        }
    }

    /** From a thread dump, which also lists the threads that Java code cannot see. */
    static int tidOf(String namePattern) throws JMException {
        String dump = (String) ManagementFactory.getPlatformMBeanServer().invoke(
            new ObjectName("com.sun.management:type=DiagnosticCommand"), "threadPrint",
            new Object[] {new String[0]}, new String[] {String[].class.getName()});
        Matcher match = Pattern.compile("(?m)^\"" + namePattern + ".* nid=(\\w+)").matcher(dump);
        if (!match.find()) {
            throw new IllegalArgumentException(namePattern + " is not in " + dump);
        }
        return Integer.decode(match.group(1));
    }

    static void walkJavaThread(String name) throws InterruptedException, JMException {
        Subject subject = new Subject(name);
        subject.start();
        waitUntil(subject::isSettled);
        if (name.startsWith("interrupted")) {
            subject.interrupt();
        }
        int tid = tidOf(name);
        subject.spinning = false; // the thread dump stopped it at a safepoint: see it run again
        waitUntil(subject::isSettled);
        Probe.other(name, tid, subject);
    }

    public static void main(String[] args) throws Exception {
        Probe.chooseVictim(Subject.class.getDeclaredMethod(System.getProperty("victim", "act")));
        synchronized (HELD) {
            for (String name : args) {
                if (name.equals("foreign")) {
                    Probe.other(name, Probe.startForeignThread(), null);
                } else if (name.equals("visitor")) {
                    Probe.runVisitingThread();
                } else if (Character.isUpperCase(name.charAt(0))) {
                    Probe.other(name, tidOf(name), null);
                } else {
                    walkJavaThread(name);
                }
            }
            System.exit(0);
        }
    }
}
