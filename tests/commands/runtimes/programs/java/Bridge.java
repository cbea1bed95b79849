// Java calls C, which calls Java, which calls C.
public class Bridge {
  static native long outer(int count);

  static native long inner(int count);

  static long callback(int count) {
    return inner(count) + 1;
  }

  public static void main(String[] arguments) {
    System.load(new java.io.File("libbridge.so").getAbsolutePath());
    for (int i = 0; i < 30_000; i++) outer(30_000);
  }
}
