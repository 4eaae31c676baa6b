public class CachedLocalReference {
    static native void load();

    static native int square(int number);

    public static void main(String[] arguments) {
        System.loadLibrary("ext");
        square(0); // Binding a method uses local references, which would show the bug at once.
        load();
        for (int i = 0; i < 4; i++) {
            if (square(i) != i * i) throw new AssertionError("CORRUPT");
        }
        System.out.println("ok");
    }
}
