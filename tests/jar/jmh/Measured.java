package jmh;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;
import org.openjdk.jmh.infra.Blackhole;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.runner.IterationType;

/** It runs another method while it warms up. */
@State(Scope.Thread)
@Warmup(iterations = 1, time = 200, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 2, time = 200, timeUnit = TimeUnit.MILLISECONDS)
public class Measured {
    @Param("plain")
    public String input;
    private boolean isWarmingUp;

    @Setup(Level.Iteration)
    public void note(IterationParams iteration) {
        isWarmingUp = iteration.getType() == IterationType.WARMUP;
    }

    @Benchmark
    public void burn() {
        if (isWarmingUp) {
            warmingUp();
        } else {
            measured();
        }
    }

    private static void warmingUp() {
        Blackhole.consumeCPU(1000);
    }

    private static void measured() {
        Blackhole.consumeCPU(1000);
    }
}
