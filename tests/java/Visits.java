/** Is the host of a C thread that keeps attaching and detaching. */
public class Visits {
    static native void visitAndReport();

    public static void main(String[] args) {
        Probe.load();
        visitAndReport();
    }
}
