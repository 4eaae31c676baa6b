import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.ObjectOutputStream;
import java.util.Arrays;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.GZIPOutputStream;
import javax.xml.parsers.DocumentBuilderFactory;

/** Formats, parses, serialises and compresses XML, through the JDK's own native libraries. */
public class Documents {
    public static void main(String[] arguments) throws Exception {
        long total = 0;
        for (int round = 0; round < 10; round++) {
            String xml = IntStream.range(0, 5000)
                    .mapToObj(i -> String.format("<b c='%d'>x</b>", i))
                    .collect(Collectors.joining("", "<a>", "</a>"));
            total += DocumentBuilderFactory.newInstance().newDocumentBuilder()
                    .parse(new ByteArrayInputStream(xml.getBytes()))
                    .getElementsByTagName("b").getLength();
            var bytes = new ByteArrayOutputStream();
            try (var objects = new ObjectOutputStream(new GZIPOutputStream(bytes))) {
                objects.writeObject(new TreeSet<>(Arrays.asList(xml.split("[<>]"))));
            }
            total += bytes.size() + Math.min(1, new File("/usr/lib").list().length);
        }
        System.out.println(total);
    }
}
