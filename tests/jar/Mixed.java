import surefoot.Label;
import surefoot.Surefoot;

/** Leaks, allocates and waits for locks, under labels. The argument is the rounds of allocation. */
public final class Mixed {
    private Mixed() {
    }

    public static void main(String[] args) throws Exception {
        try (Label phase = Surefoot.label("phase", "memory")) {
            Memory.main(new String[] {"leak", args[0]});
        }
        try (Label phase = Surefoot.label("phase", "</script>")) {
            Memory.main(new String[] {"small-sites", "20"});
        }
        Contention.main(new String[] {"3", "4", "2000"});
    }
}
