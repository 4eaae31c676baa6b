import java.io.File;
import java.util.stream.IntStream;

/** Allocates, and starts and ends threads, until the file "stop" exists. */
public class Busy {
    public static void main(String[] arguments) throws InterruptedException {
        System.out.println("ready");
        while (!new File("stop").exists()) {
            Thread[] threads = new Thread[4];
            for (int i = 0; i < threads.length; i++) {
                threads[i] = new Thread(() -> IntStream.range(0, 1000).mapToObj(n -> "" + n).toList());
                threads[i].start();
            }
            for (Thread thread : threads) thread.join();
        }
        System.out.println("ok");
    }
}
