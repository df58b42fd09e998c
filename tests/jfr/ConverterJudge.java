import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import one.jfr.JfrReader;
import one.jfr.MethodRef;
import one.jfr.StackTrace;
import one.jfr.event.ExecutionSample;

/** The parser of async-profiler's converter. */
final class ConverterJudge extends Judge {
    public static void main(String[] args) throws Exception {
        new ConverterJudge().judge(args[0]);
    }

    @Override
    void read(Path file) throws Exception {
        readOnly(file, "cpu", "wallClockSample");
        readOnly(file, "wall", "executionSample");
    }

    /** It gives both events as one class, so each pass makes it forget the other's type id. */
    private void readOnly(Path file, String event, String otherType) throws Exception {
        Field otherId = JfrReader.class.getDeclaredField(otherType);
        otherId.setAccessible(true);
        try (JfrReader jfr = new JfrReader(file.toString())) {
            jfr.stopAtNewChunk = true;
            while (jfr.hasMoreChunks()) {
                otherId.setInt(jfr, -1);
                Map<Integer, Integer> known = new HashMap<>();
                for (ExecutionSample sample : jfr.readAllEvents(ExecutionSample.class)) {
                    add(event, jfr.threads.get(sample.tid),
                            jfr.getEnumValue("jdk.types.ThreadState", sample.threadState),
                            known.computeIfAbsent(sample.stackTraceId, id -> stackOf(jfr, id)),
                            sample.samples, jfr.eventTimeToNanos(sample.time));
                }
            }
            if (jfr.incomplete()) {
                throw new IllegalStateException("a chunk is incomplete");
            }
        }
    }

    private int stackOf(JfrReader jfr, int id) {
        StackTrace trace = jfr.stackTraces.get(id);
        List<String> frames = new ArrayList<>();
        for (int i = 0; i < trace.methods.length; i++) {
            MethodRef method = jfr.methods.get(trace.methods[i]);
            frames.add(frame(symbol(jfr, jfr.classes.get(method.cls).name),
                    symbol(jfr, method.name), symbol(jfr, method.sig), trace.locations[i] >>> 16,
                    (short) trace.locations[i],
                    jfr.getEnumValue("jdk.types.FrameType", trace.types[i])));
        }
        return stack(null, frames);
    }

    private static String symbol(JfrReader jfr, long id) {
        return new String(jfr.symbols.get(id), StandardCharsets.UTF_8);
    }
}
