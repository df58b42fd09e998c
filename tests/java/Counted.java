import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

/** Causes known numbers of page faults and context switches, and prints "METHOD COUNT". */
public final class Counted {
    private static final int PAGE = 4096;
    private static final int PAGES = 40_000;
    private static final int NAPS = 2000;

    private Counted() {
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("faults")) {
            faults();
        } else {
            switches();
        }
    }

    /** Each first write to a private page of a file is one fault, whatever the size of pages. */
    private static void faults() throws Exception {
        Path path = Files.createTempFile("counted", null);
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            Files.delete(path);
            file.setLength((long) PAGE * PAGES);
            FileChannel channel = file.getChannel();
            ByteBuffer pages = channel.map(FileChannel.MapMode.PRIVATE, 0, file.length());
            touchMany(pages);
            Runners.runAll(1, () -> touchFew(pages));
        }
        System.out.println("touchMany " + PAGES * 3 / 4);
        System.out.println("touchFew " + PAGES / 4);
    }

    private static void touchMany(ByteBuffer pages) {
        for (int page = PAGES / 4; page < PAGES; page++) {
            pages.put(page * PAGE, (byte) 1);
        }
    }

    private static void touchFew(ByteBuffer pages) {
        for (int page = 0; page < PAGES / 4; page++) {
            pages.put(page * PAGE, (byte) 1);
        }
    }

    /** Prints too how many of the naps were cut short. */
    private static void switches() {
        int woken = 0;
        for (int i = 0; i < NAPS; i++) {
            woken += i % 4 == 0 ? napSeldom() : napOften();
        }
        System.out.println("napOften " + NAPS * 3 / 4);
        System.out.println("napSeldom " + NAPS / 4);
        System.out.println("woken " + woken);
    }

    private static int napOften() {
        return nap(500_000);
    }

    private static int napSeldom() {
        return nap(2_000_000);
    }

    private static int nap(long ns) {
        long start = System.nanoTime();
        LockSupport.parkNanos(ns);
        return System.nanoTime() - start < ns ? 1 : 0;
    }
}
