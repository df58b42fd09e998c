/** Loads the library at the given path. */
public class Loader {
    public static void main(String[] arguments) {
        System.load(arguments[0]);
    }
}
