import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/**
 * Reads each file of a list with one parser, for tests/jfr_judges.py. Text is printed in Base64.
 *
 * <pre>
 * stack TRUNCATED (CLASS,NAME,DESCRIPTOR,LINE,BCI,TYPE)...   The next stack, counting from 0.
 * samples EVENT THREAD STATE STACK COUNT
 * end FIRST LAST                                             A file's end, and its samples' times.
 * </pre>
 */
abstract class Judge {
    private final PrintStream out = System.out;
    private final Map<String, Integer> stacks = new HashMap<>();
    private final Map<List<Object>, Long> counts = new HashMap<>();
    private long firstNanos;
    private long lastNanos;

    abstract void read(Path file) throws Exception;

    private static String encode(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(StandardCharsets.UTF_8));
    }

    static String frame(String type, String name, String descriptor, int line, int bci,
            String kind) {
        return String.join(",", encode(type), encode(name), encode(descriptor),
                Integer.toString(line), Integer.toString(bci), encode(kind));
    }

    /** Numbers a stack. {@code truncated} is null if the parser does not tell. */
    final int stack(Boolean truncated, List<String> frames) {
        StringJoiner line = new StringJoiner(" ").add("stack " + truncated);
        frames.forEach(line::add);
        return stacks.computeIfAbsent(line.toString(), text -> {
            out.println(text);
            return stacks.size();
        });
    }

    final void add(String event, String thread, String state, int stack, long count, long nanos) {
        counts.merge(Arrays.asList(event, thread, state, stack), count, Long::sum);
        firstNanos = Math.min(firstNanos, nanos);
        lastNanos = Math.max(lastNanos, nanos);
    }

    /** For a parser that only counts. */
    final void add(String event, long count) {
        add(event, "", "", stack(null, new ArrayList<>()), count, 0);
    }

    final void judge(String list) throws Exception {
        for (String file : Files.readAllLines(Paths.get(list))) {
            counts.clear();
            firstNanos = Long.MAX_VALUE;
            lastNanos = Long.MIN_VALUE;
            try {
                read(Paths.get(file));
            } catch (Exception | Error e) {
                throw new IllegalStateException("cannot read " + file, e);
            }
            StringBuilder lines = new StringBuilder();
            counts.forEach((key, count) -> lines.append("samples " + key.get(0) + " "
                    + encode((String) key.get(1)) + " " + key.get(2) + " " + key.get(3) + " "
                    + count + "\n"));
            out.println(lines + "end " + firstNanos + " " + lastNanos);
        }
    }
}
