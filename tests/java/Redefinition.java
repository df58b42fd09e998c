import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Gives Edition1 the bytecode of Edition2 while its method runs, and then calls the new method. */
public class Redefinition implements Runnable {
    private final byte[] replacement;

    Redefinition(byte[] replacement) {
        this.replacement = replacement;
    }

    @Override
    public void run() {
        Probe.self("before");
        Probe.redefine(Edition1.class, replacement);
        Probe.self("after");
        System.gc();
        System.out.println("new_result=" + Edition1.work(Probe.walker("both")));
    }

    public static void main(String[] args) throws IOException {
        byte[] bytes = Files.readAllBytes(Paths.get(args[0], "Edition2.class"));
        byte[] renamed = new String(bytes, StandardCharsets.ISO_8859_1)
            .replace("Edition2", "Edition1").getBytes(StandardCharsets.ISO_8859_1);
        Probe.load();
        System.out.println("old_result=" + Edition1.work(new Redefinition(renamed)));
    }
}

final class Edition1 {
    static int work(Runnable runnable) {
        runnable.run();
        return 1;
    }
}

/** Its constant pool is in another order, and its call at another bci. */
final class Edition2 {
    static int work(Runnable runnable) {
        int result = "two".indexOf('o');
        runnable.run();
        return result;
    }
}
