import java.io.File;
import java.lang.reflect.Array;
import java.util.zip.Adler32;
import java.util.zip.Deflater;

/** Short JNI calls: samples land in wrappers, in libraries, and in their calls of the JVM. */
public class Natives {
    static final byte[] INPUT = new byte[24];
    static final byte[] OUTPUT = new byte[64];
    static final File ROOT = new File("/");

    static long call(Deflater deflater) {
        deflater.setInput(INPUT);
        long sum = deflater.deflate(OUTPUT) + deflater.getAdler();
        Adler32 checksum = new Adler32();
        for (int i = 0; i < 20; i++) {
            checksum.update(i);
            sum += Array.getByte(INPUT, i) + new Object().hashCode();
        }
        return sum + checksum.getValue() + (ROOT.exists() ? 1 : 0);
    }

    public static void main(String[] args) throws Exception {
        Deflater deflater = new Deflater(Deflater.NO_COMPRESSION);
        Loop.run(args, () -> call(deflater));
    }
}
