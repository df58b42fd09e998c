import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The commands of the JDK's jfr tool, called directly: its main method ends the JVM. */
final class ToolJudge extends Judge {
    private static final Pattern CPU_ROW = Pattern.compile("(?m)^ jdk.ExecutionSample +(\\d+)");
    private static final Pattern WALL_FIELD = Pattern.compile("(?m)^  samples = (\\d+)$");

    public static void main(String[] args) throws Exception {
        new ToolJudge().judge(args[0]);
    }

    @Override
    void read(Path file) throws Exception {
        addAll("cpu", CPU_ROW.matcher(jfr("summary", file.toString())));
        addAll("wall", WALL_FIELD.matcher(jfr("print", "--stack-depth", "1", "--events",
                "profiler.WallClockSample", file.toString())));
    }

    private void addAll(String event, Matcher counts) {
        while (counts.find()) {
            add(event, Long.parseLong(counts.group(1)));
        }
    }

    private static String jfr(String name, String... arguments) throws Exception {
        Class<?> command = Class.forName("jdk.jfr.internal.tool.Command");
        Method find = command.getMethod("valueOf", String.class);
        Method execute = command.getMethod("execute", Deque.class);
        find.setAccessible(true);
        execute.setAccessible(true);
        ByteArrayOutputStream output = new ByteArrayOutputStream();
        System.setOut(new PrintStream(output));
        execute.invoke(find.invoke(null, name), new ArrayDeque<>(Arrays.asList(arguments)));
        return output.toString();
    }
}
