import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedFrame;
import jdk.jfr.consumer.RecordedMethod;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;

/** The JDK's own parser. */
final class RecordingFileJudge extends Judge {
    public static void main(String[] args) throws Exception {
        new RecordingFileJudge().judge(args[0]);
    }

    @Override
    void read(Path file) throws Exception {
        Map<RecordedStackTrace, Integer> known = new IdentityHashMap<>();
        for (RecordedEvent event : RecordingFile.readAllEvents(file)) {
            String type = event.getEventType().getName();
            boolean isWall = type.equals("profiler.WallClockSample");
            if (isWall || type.equals("jdk.ExecutionSample")) {
                RecordedThread thread = event.getThread("sampledThread");
                add(isWall ? "wall" : "cpu",
                        thread.getJavaName() == null ? thread.getOSName() : thread.getJavaName(),
                        event.getString("state"),
                        known.computeIfAbsent(event.getStackTrace(), this::stackOf),
                        isWall ? event.getLong("samples") : 1,
                        ChronoUnit.NANOS.between(Instant.EPOCH, event.getStartTime()));
            }
        }
    }

    private int stackOf(RecordedStackTrace trace) {
        List<String> frames = new ArrayList<>();
        for (RecordedFrame frame : trace.getFrames()) {
            RecordedMethod method = frame.getMethod();
            frames.add(frame(method.getType().getName(), method.getName(), method.getDescriptor(),
                    frame.getLineNumber(), frame.getBytecodeIndex(), frame.getType()));
        }
        return stack(trace.isTruncated(), frames);
    }
}
