// A class that is loaded deep in a call undoes the compiled code of the frames that wait for it.
public class Deopt {
  static class Shape {
    int sides() { return 3; }
  }

  static class Square extends Shape {
    int sides() { return 4; }
  }

  static Shape shape = new Shape();
  static volatile int sink;

  static void afterwards() {
    for (int i = 0; i < 50_000_000; i++) sink++;
  }

  static void load(int round) throws Exception {
    if (round < 200_000) return;
    Class.forName("Deopt$Square");
    afterwards();
  }

  static int waits(int round) throws Exception {
    load(round); // @waits
    return shape.sides();
  }

  public static void main(String[] arguments) throws Exception {
    for (int round = 0; round <= 200_000; round++) sink = waits(round);
  }
}
