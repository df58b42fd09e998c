/** Walks itself below as many recursive calls as its argument says. */
public class Recursion {
    static void descend(int depth) {
        if (depth > 1) {
            descend(depth - 1);
        } else {
            Probe.self("deep");
        }
    }

    public static void main(String[] args) {
        descend(Integer.parseInt(args[0]));
    }
}
