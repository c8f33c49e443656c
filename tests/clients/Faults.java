// A JVM that takes the faults it usually does, with OpenCL in use. The library's constructor makes one mistake.
public class Faults {
    static int depth;

    static void recurse() {
        depth++;
        recurse();
    }

    public static void main(String[] arguments) {
        System.load(arguments[0]);
        int caught = 0;
        for (int i = 0; i < 2000000; i++) {
            try {
                String text = i % 100000 == 99999 ? null : "text";
                depth += text.length() / (i % 300000 == 299998 ? 0 : 1);
            } catch (NullPointerException | ArithmeticException expected) {
                caught++;
            }
        }
        try {
            recurse();
        } catch (StackOverflowError expected) {
            caught++;
        }
        System.gc();
        System.out.println(caught);
    }
}
