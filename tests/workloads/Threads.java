import java.nio.ByteBuffer;
import java.nio.channels.Pipe;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import java.util.zip.Deflater;
import java.util.zip.Inflater;

/** Threads that come and go, in critical regions and in I/O, and leave peers to their cleaners. */
public class Threads {
    static int roundTrip(int number) throws Exception {
        byte[] text = ("line " + number).repeat(2000).getBytes(), packed = new byte[4096];
        var deflater = new Deflater();
        deflater.setInput(text);
        deflater.finish();
        var received = ByteBuffer.allocateDirect(deflater.deflate(packed));
        var pipe = Pipe.open();
        try (var sink = pipe.sink(); var source = pipe.source()) {
            sink.write(ByteBuffer.wrap(packed, 0, received.capacity()));
            while (received.hasRemaining()) source.read(received);
        }
        var inflater = new Inflater();
        inflater.setInput(received.flip());
        return inflater.inflate(new byte[text.length]);
    }

    public static void main(String[] arguments) throws Exception {
        long total = 0;
        for (int round = 0; round < 3; round++) {
            var pool = Executors.newFixedThreadPool(4);
            var tasks = IntStream.range(0, 100).<Callable<Integer>>mapToObj(i -> () -> roundTrip(i));
            for (var result : pool.invokeAll(tasks.toList())) total += result.get();
            pool.shutdown();
        }
        System.out.println(total);
    }
}
