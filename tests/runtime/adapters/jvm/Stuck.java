import java.util.concurrent.CountDownLatch;

/** Three threads in a ring of monitors, one that waits behind them, and one in Object.wait. */
public class Stuck {
    static final Object[] RING = {new Object(), Stuck.class, new int[0]};
    static final CountDownLatch SEATED = new CountDownLatch(RING.length);

    interface Work {
        void run() throws InterruptedException;
    }

    static void start(String name, Work work) {
        new Thread(() -> {
            try {
                work.run();
            } catch (InterruptedException unexpected) {
                throw new AssertionError(unexpected);
            }
        }, name).start();
    }

    static void take(Object own, Object other) throws InterruptedException {
        synchronized (own) {
            SEATED.countDown();
            SEATED.await();
            synchronized (other) {
                throw new AssertionError("no deadlock");
            }
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (int i = 0; i < RING.length; i++) {
            int seat = i;
            start("stuck at the table " + seat, () -> take(RING[seat], RING[(seat + 1) % RING.length]));
        }
        SEATED.await();
        start("stuck behind", () -> take(new Object(), RING[0]));
        start("idle waiter", () -> {
            synchronized (SEATED) {
                SEATED.wait();
            }
        });
        System.out.println("ready " + ProcessHandle.current().pid());
    }
}
