/** The small workloads in turn, for an emulator, in which it is slow to start a JVM. */
public class Medley {
    public static void main(String[] args) throws Exception {
        Calls.main(args);
        Stubs.main(args);
        Clock.main(args);
        Natives.main(args);
        Churn.main(args);
    }
}
