import java.lang.ref.Cleaner;
import java.lang.ref.Reference;

public class EarlyCleaner {
    static final Cleaner CLEANER = Cleaner.create();

    static native boolean isFixed();

    static native void setOpen(boolean open);

    static native boolean use();

    static Object open() {
        setOpen(true);
        Object owner = new Object();
        CLEANER.register(owner, () -> setOpen(false));
        return owner;
    }

    static boolean useWithFence() {
        Object owner = open();
        try {
            return use();
        } finally {
            Reference.reachabilityFence(owner);
        }
    }

    static boolean useWithoutFence() {
        open();
        return use();
    }

    public static void main(String[] arguments) {
        System.loadLibrary("ext");
        if (!(isFixed() ? useWithFence() : useWithoutFence())) throw new AssertionError("CLOSED");
        System.out.println("ok");
    }
}
