/** Loads the libraries at the given paths. */
public class Loader {
    public static void main(String[] arguments) {
        for (String path : arguments) {
            System.load(path);
        }
    }
}
