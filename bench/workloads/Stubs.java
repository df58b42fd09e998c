import java.math.BigInteger;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.zip.CRC32;

/** Time spent in generated stubs and leaf runtime calls, which have no unwind tables. */
public class Stubs {
    static final byte[] BYTES = new byte[2048];
    static final Object[] FROM = new Object[512];
    static final Object[] TO = new Object[512];
    static final BigInteger BIG = BigInteger.ONE.shiftLeft(1500).subtract(BigInteger.TEN);

    static long math(double x) {
        double sum = 0;
        for (int i = 1; i < 20; i++) {
            sum += Math.pow(x, i * 0.3) + Math.sin(x * i) + Math.log(x + i);
            sum += Math.exp(1.0 / i) + (x * i) % 7.3;
        }
        return (long) sum;
    }

    public static void main(String[] args) throws Exception {
        MessageDigest sha = MessageDigest.getInstance("SHA-256");
        Arrays.fill(FROM, "x");
        Loop.run(args, () -> {
            CRC32 crc = new CRC32();
            crc.update(BYTES);
            System.arraycopy(FROM, 0, TO, 0, FROM.length);
            BigInteger product = BIG.multiply(BIG.add(BigInteger.ONE));
            return crc.getValue() + sha.digest(BYTES)[0] + product.bitLength()
                + math(1.5 + (Loop.sink & 3)) + BYTES.clone().length;
        });
    }
}
