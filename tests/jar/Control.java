import java.net.URL;
import java.net.URLClassLoader;
import surefoot.Label;
import surefoot.Surefoot;

/** Carries out its arguments in turn, such as "start:event=cpu", and prints what goes wrong. */
public final class Control {
    private static volatile Object sink;

    private Control() {
    }

    public static void main(String[] args) throws Exception {
        for (String step : args) {
            String[] parts = step.split(":", 2);
            try {
                take(parts[0], parts.length > 1 ? parts[1] : null);
            } catch (RuntimeException e) {
                System.out.println(e);
            }
        }
    }

    private static void take(String step, String argument) throws Exception {
        switch (step) {
            case "start":
                Surefoot.start(argument);
                break;
            case "dump":
                Surefoot.dump(argument);
                break;
            case "stop":
                Surefoot.stop();
                break;
            case "ask":
                System.out.println(Surefoot.isRecording());
                break;
            case "label":
                String[] pair = argument.split(" ", 2);
                Surefoot.label(pair[0], pair[1]);
                break;
            case "misnest":
                Label outer = Surefoot.label("outer", "closed");
                Label inner = Surefoot.label("inner", "closed");
                outer.close();
                Surefoot.label("later", "open");
                inner.close();
                outer.close();
                break;
            case "other-loader":
                URL jar = Surefoot.class.getProtectionDomain().getCodeSource().getLocation();
                Class<?> other =
                        new URLClassLoader(new URL[] {jar}, null).loadClass("surefoot.Surefoot");
                sink = other.getMethod("label", String.class, String.class)
                        .invoke(null, "loader", "other");
                System.out.println(other.getMethod("isRecording").invoke(null));
                break;
            case "redeploy":
                for (int i = 0; i < 70; i++) {
                    take("other-loader", null);
                    ((AutoCloseable) sink).close();
                    sink = null;
                    System.gc();
                }
                break;
            case "wait":
                System.out.println("ready");
                while (System.in.available() == 0) {
                    first();
                }
                break;
            default:
                Control.class.getDeclaredMethod(step).invoke(null);
        }
    }

    static void first() {
        work();
    }

    static void second() {
        work();
    }

    private static void work() {
        for (long end = System.nanoTime() + 200_000_000; System.nanoTime() < end;) {
            sink = new long[100];
        }
    }
}
