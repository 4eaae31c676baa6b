/** Passes what a thunk could lose across the boundary: many arguments, results and exceptions. */
public class Arguments {
    static native double relay(int a, double b, long c, float d, String e, double f, double g,
            byte h, double i, double j, double[][] k, double l, double m, long n, double o);

    static native void fail();

    static native void copyFirst(int[] from, int[] to);

    static double weigh(int a, double b, long c, float d, String e, double f, double g,
            byte h, double i, double j, double[][] k, double l, double m, long n, double o) {
        double sum = 0;
        for (double value : new double[] {a, b, c, d, e.length(), f, g, h, i, j, k.length, l, m, n, o})
            sum = 3 * sum + value;
        return sum;
    }

    public static void main(String[] arguments) {
        System.loadLibrary("probe");
        double sum = 0;
        for (int round = 0; round < 2000; round++)
            sum += relay(round, 2, 3, 4, "fifth", 6, 7, (byte) 8, 9, 10, new double[11][], 12, 13, 14, 15);
        int[] copy = {0};
        copyFirst(new int[] {42}, copy);
        try {
            fail();
        } catch (IllegalStateException thrown) {
            System.out.println(sum + " " + copy[0] + " " + thrown.getMessage());
        }
    }
}
