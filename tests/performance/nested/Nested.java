import java.util.TreeMap;

// A fixed amount of work, thirty calls deep.
public class Nested {
  static int level(int depth) {
    if (depth > 0) return level(depth - 1) + 1;
    var rows = new TreeMap<Integer, String>();
    for (int key = 0; key < 200; key++) rows.put(key * 31 % 197, "row " + key);
    return rows.toString().length();
  }

  public static void main(String[] arguments) {
    long total = 0;
    for (int round = 0; round < 100000; round++) total += level(30);
    System.out.println(total);
  }
}
