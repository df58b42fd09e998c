import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.openjdk.jmc.common.IMCFrame;
import org.openjdk.jmc.common.IMCMethod;
import org.openjdk.jmc.common.IMCStackTrace;
import org.openjdk.jmc.common.IMCThread;
import org.openjdk.jmc.common.item.IItem;
import org.openjdk.jmc.common.item.IMemberAccessor;
import org.openjdk.jmc.common.item.IType;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.flightrecorder.internal.EventArray;
import org.openjdk.jmc.flightrecorder.internal.FlightRecordingLoader;

/** JDK Mission Control's parser, told not to pass over a broken chunk. */
final class JmcJudge extends Judge {
    public static void main(String[] args) throws Exception {
        new JmcJudge().judge(args[0]);
    }

    @Override
    void read(Path file) throws Exception {
        try (InputStream in = Files.newInputStream(file)) {
            for (EventArray all : FlightRecordingLoader.loadStream(in, false, false).getArrays()) {
                String type = all.getType().getIdentifier();
                boolean isWall = type.equals("profiler.WallClockSample");
                if (isWall || type.equals("jdk.ExecutionSample")) {
                    addSamples(all.getType(), all.getEvents(), isWall);
                }
            }
        }
    }

    private void addSamples(IType<IItem> type, IItem[] events, boolean isWall) {
        Map<String, IMemberAccessor<?, IItem>> fields = new HashMap<>();
        type.getAccessorKeys().keySet()
                .forEach(key -> fields.put(key.getIdentifier(), type.getAccessor(key)));
        IMemberAccessor<?, IItem> thread = fields.get(isWall ? "sampledThread" : "eventThread");
        Map<IMCStackTrace, Integer> known = new IdentityHashMap<>();
        for (IItem event : events) {
            IMCStackTrace trace = (IMCStackTrace) fields.get("stackTrace").getMember(event);
            IQuantity time = (IQuantity) fields.get("startTime").getMember(event);
            add(isWall ? "wall" : "cpu", ((IMCThread) thread.getMember(event)).getThreadName(),
                    (String) fields.get("state").getMember(event),
                    known.computeIfAbsent(trace, this::stackOf),
                    isWall ? ((IQuantity) fields.get("samples").getMember(event)).longValue() : 1,
                    time.clampedLongValueIn(UnitLookup.EPOCH_NS));
        }
    }

    private int stackOf(IMCStackTrace trace) {
        List<String> frames = new ArrayList<>();
        for (IMCFrame frame : trace.getFrames()) {
            IMCMethod method = frame.getMethod();
            frames.add(frame(method.getType().getFullName(), method.getMethodName(),
                    method.getFormalDescriptor(), frame.getFrameLineNumber(), frame.getBCI(),
                    frame.getType().getName()));
        }
        return stack(trace.getTruncationState().isTruncated(), frames);
    }
}
