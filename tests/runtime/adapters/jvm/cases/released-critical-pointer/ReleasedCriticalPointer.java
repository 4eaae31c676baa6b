public class ReleasedCriticalPointer {
    static native int sum(int[] values);

    public static void main(String[] arguments) {
        System.loadLibrary("ext");
        if (sum(new int[] {1, 20, 300, 4000}) != 4321) throw new AssertionError("CORRUPT");
        System.out.println("ok");
    }
}
