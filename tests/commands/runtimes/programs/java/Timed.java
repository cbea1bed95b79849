import java.lang.management.ManagementFactory;

// Prints the CPU time of each of three methods, whose calls take well under a millisecond.
public class Timed {
  static final int[] DATA = new java.util.Random(1).ints(1 << 16).toArray();
  static int sink;

  static void small(int count) {
    int total = sink;
    for (int i = 0; i < count; i++) total = total * 31 + DATA[total & 0xffff];
    sink = total;
  }

  static void medium(int count) {
    int total = sink;
    for (int i = 0; i < count; i++) total = total * 37 + DATA[total & 0xffff];
    sink = total;
  }

  static void large(int count) {
    int total = sink;
    for (int i = 0; i < count; i++) total = total * 41 + DATA[total & 0xffff];
    sink = total;
  }

  static void round(java.lang.management.ThreadMXBean clock, long[] spent, int count) {
    long first = clock.getCurrentThreadCpuTime();
    small(count);
    long second = clock.getCurrentThreadCpuTime();
    medium(3 * count);
    long third = clock.getCurrentThreadCpuTime();
    large(6 * count);
    spent[2] += clock.getCurrentThreadCpuTime() - third;
    spent[1] += third - second;
    spent[0] += second - first;
  }

  public static void main(String[] arguments) {
    var clock = ManagementFactory.getThreadMXBean();
    var random = new java.util.Random(2);
    long[] spent = new long[3];
    while (spent[0] + spent[1] + spent[2] < 2_000_000_000L) round(clock, spent, 2000 + random.nextInt(4000));
    System.out.println(spent[0] + "\n" + spent[1] + "\n" + spent[2]);
  }
}
