/** A thread of Storm. The harness samples it for its name, and knows its run() as a root. */
final class Worker extends Thread {
    private final Loop.Work work;

    private Worker(long stackSize, Loop.Work work) {
        super(null, null, "main's worker", stackSize);
        this.work = work;
    }

    static Worker launch(long stackSize, Loop.Work work) {
        Worker worker = new Worker(stackSize, work);
        worker.setDaemon(true);
        worker.start();
        return worker;
    }

    @Override
    public void run() {
        try {
            Loop.sink += work.once();
        } catch (Throwable e) {
            e.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }
}
