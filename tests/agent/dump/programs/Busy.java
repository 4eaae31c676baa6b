import java.io.File;
import java.util.HashMap;

/** Allocates, and starts and ends threads, until there is a file named "stop". */
public class Busy {
    static int allocate(int depth) {
        if (depth > 0) return allocate(depth - 1);
        var map = new HashMap<String, int[]>();
        for (int i = 0; i < 500; i++) map.put(Integer.toString(i), new int[i]);
        return map.size();
    }

    public static void main(String[] arguments) throws InterruptedException {
        System.out.println("ready " + ProcessHandle.current().pid());
        while (!new File("stop").exists()) {
            var thread = new Thread(() -> allocate(30));
            thread.start();
            if (allocate(10) != 500) throw new AssertionError();
            thread.join();
        }
        System.out.println("ok");
    }
}
