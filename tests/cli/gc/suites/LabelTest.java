import org.junit.Assert;
import org.junit.Test;

public class LabelTest {
    @Test
    public void labels() {
        WeakReference.main(new String[0]);
    }

    @Test
    public void broken() {
        Assert.assertNull(System.getenv("BROKEN"));
    }
}
