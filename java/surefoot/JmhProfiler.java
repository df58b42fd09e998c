package surefoot;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardOpenOption;
import java.util.Collection;
import java.util.Collections;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.ExternalProfiler;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.profile.ProfilerException;
import org.openjdk.jmh.results.BenchmarkResult;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.TextResult;
import org.openjdk.jmh.runner.IterationType;

/**
 * For JMH's {@code -prof surefoot.JmhProfiler[:OPTIONS]}: a recording and a flame graph of each
 * benchmark's measured iterations, over all its forks.
 *
 * <p>In JMH's own JVM it only numbers the forks, so that each knows whether it counts.
 */
public final class JmhProfiler implements InternalProfiler, ExternalProfiler {
    private static final String FORK_PROPERTY = "surefoot.jmh.fork";

    private final int fork = Integer.getInteger(FORK_PROPERTY, 0); // negative for a warm-up
    private Path folder = Paths.get("surefoot");
    private String options = "";
    private int forksBegun;
    private int iterations;
    private Path part;

    /** Only for JMH's list of profilers. */
    public JmhProfiler() {
    }

    /** Takes the agent's options, and {@code dir=FOLDER} in place of {@code file}. */
    public JmhProfiler(String line) throws ProfilerException {
        for (String option : line.split("[;,]")) {
            if (option.startsWith("dir=")) {
                folder = Paths.get(option.substring("dir=".length()));
            } else if (option.matches("(file|loop|filesize|keep|crash)(=.*)?")) {
                throw new ProfilerException("'" + option + "' is not for JMH: use dir=FOLDER");
            } else if (!option.isEmpty()) {
                options += option + ",";
            }
        }
        try {
            // Now, so that a mistake shows before any benchmark, and code is compiled with all its
            // debug records.
            Agent.request(Agent.CHECK, options);
            Files.createDirectories(folder);
        } catch (IOException e) {
            throw new ProfilerException("cannot make the folder '" + folder + "': " + e);
        } catch (RuntimeException e) {
            throw new ProfilerException(e.getMessage());
        }
    }

    @Override
    public String getDescription() {
        return "Surefoot: a flame graph of each benchmark";
    }

    @Override
    public void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        if (iteration.getType() == IterationType.MEASUREMENT && fork >= 0) {
            part = fileOf(benchmark, ".part.jfr");
            Surefoot.start(options + "file=" + part.toString().replace(",", ",,"));
        }
    }

    @Override
    public Collection<? extends Result<?>> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        if (part == null) {
            return Collections.emptyList();
        }
        Surefoot.stop();
        Path recording = fileOf(benchmark, ".jfr");
        movePartTo(recording, fork == 0 && iterations == 0);
        if (++iterations < iteration.getCount()) {
            return Collections.emptyList();
        }
        iterations = 0;
        Path page = fileOf(benchmark, ".html");
        Agent.request(Agent.REPORT, recording.toString(), page.toString());
        return fork + 1 < benchmark.getForks() ? Collections.emptyList()
                : Collections.singleton(new TextResult("Flame graph: " + page + "\n", "surefoot"));
    }

    /** Recordings are joined by putting one after another. */
    private void movePartTo(Path recording, boolean isFirst) {
        try (OutputStream out = Files.newOutputStream(recording, StandardOpenOption.CREATE,
                isFirst ? StandardOpenOption.TRUNCATE_EXISTING : StandardOpenOption.APPEND)) {
            Files.copy(part, out);
            Files.delete(part);
            part = null;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A name that had to be changed gets a hash, so that no two benchmarks share it. */
    private Path fileOf(BenchmarkParams benchmark, String extension) {
        final int longest = 200;
        StringBuilder id = new StringBuilder(benchmark.getBenchmark());
        id.append('-').append(benchmark.getMode().shortLabel());
        for (String key : benchmark.getParamsKeys()) {
            id.append('-').append(key).append('=').append(benchmark.getParam(key));
        }
        String name = id.substring(0, Math.min(id.length(), longest)).replaceAll("[^\\w.=-]", "_");
        String hash =
                name.contentEquals(id) ? "" : String.format("-%08x", id.toString().hashCode());
        return folder.resolve(name + hash + extension).toAbsolutePath();
    }

    @Override
    public Collection<String> addJVMOptions(BenchmarkParams benchmark) {
        int number = forksBegun++ - benchmark.getWarmupForks();
        return Collections.singleton("-D" + FORK_PROPERTY + "=" + number);
    }

    @Override
    public Collection<String> addJVMInvokeOptions(BenchmarkParams benchmark) {
        return Collections.emptyList();
    }

    @Override
    public void beforeTrial(BenchmarkParams benchmark) {
    }

    @Override
    public Collection<? extends Result<?>> afterTrial(
            BenchmarkResult result, long pid, File stdout, File stderr) {
        return Collections.emptyList();
    }

    @Override
    public boolean allowPrintOut() {
        return true;
    }

    @Override
    public boolean allowPrintErr() {
        return true;
    }
}
