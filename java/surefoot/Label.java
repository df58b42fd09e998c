package surefoot;

import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

/**
 * A label that the current thread has until it is closed. See {@link Surefoot#label}.
 *
 * <p>The agent reads these objects from the heap as it takes a sample, by the names of their
 * fields.
 */
public final class Label implements AutoCloseable {
    /** It holds only the JDK's classes between labels, so no thread keeps our loader alive. */
    private static final ThreadLocal<AtomicReference<Object>> INNERMOST =
            ThreadLocal.withInitial(AtomicReference::new);

    static {
        if (Agent.isLoaded()) {
            Agent.followLabels(INNERMOST, Label.class);
        }
    }

    private final String key;
    private final String value;
    private final Object outer;
    private final AtomicReference<Object> innermost;

    private Label(String key, String value, AtomicReference<Object> innermost) {
        this.key = Objects.requireNonNull(key, "key");
        this.value = Objects.requireNonNull(value, "value");
        this.outer = innermost.get();
        this.innermost = innermost;
    }

    static Label set(String key, String value) {
        Label label = new Label(key, value, INNERMOST.get());
        label.innermost.lazySet(label); // the compiler may drop a plain store that nobody reads
        return label;
    }

    /** Ends this label, and any that was set after it and is still open. */
    @Override
    public void close() {
        for (Object open = innermost.get(); open != null; open = ((Label) open).outer) {
            if (open == this) {
                innermost.lazySet(outer);
                return;
            }
        }
    }

    @Override
    public String toString() {
        return key + "=" + value;
    }
}
