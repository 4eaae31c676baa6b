/** A stack through a callback from C, on a second thread. */
public class Frames extends Thread {
    static native void halt();

    static native void callBack();

    static void printTraceback() {
        System.out.println("Frames.halt Native Method 0");
        StackTraceElement[] frames = new Throwable().getStackTrace();
        for (int i = 1; i < frames.length; i++) {
            StackTraceElement frame = frames[i];
            String place = frame.isNativeMethod() ? "Native Method 0"
                    : frame.getFileName() + " " + frame.getLineNumber();
            System.out.println(frame.getClassName() + "." + frame.getMethodName() + " " + place);
        }
    }

    static void inner() {
        printTraceback(); halt();
    }

    @Override
    public void run() {
        callBack();
    }

    public static void main(String[] arguments) {
        System.loadLibrary("probe");
        new Frames().start();
    }
}
