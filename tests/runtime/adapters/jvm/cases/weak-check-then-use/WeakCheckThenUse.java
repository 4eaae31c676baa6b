public class WeakCheckThenUse {
    static native int measure();

    public static void main(String[] arguments) {
        System.loadLibrary("ext");
        for (int i = 0; i < 20; i++) {
            int length = measure();
            if (length != 0 && length != 6) throw new AssertionError("CORRUPT");
        }
        System.out.println("ok");
    }
}
