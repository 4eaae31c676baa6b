public class WeakReference {
    static native void configure(String prefix);

    static native String label(int number);

    public static void main(String[] arguments) {
        System.loadLibrary("ext");
        configure(new String("item-".toCharArray()));
        for (int i = 0; i < 3; i++) {
            if (!label(i).startsWith("item-")) throw new AssertionError("CORRUPT");
        }
        System.out.println("ok");
    }
}
