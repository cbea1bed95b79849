package shop;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.TreeMap;
import java.util.function.LongSupplier;

// Does the kind of work that its first argument names, for so many milliseconds of CPU time.
public class Orders {
  interface Item {
    int price(int count);
  }

  record Book(int pages) implements Item {
    public int price(int count) { return count + pages; }
  }

  record Pen(int ink) implements Item {
    public int price(int count) { return count ^ ink; }
  }

  record Lamp(int watts) implements Item {
    public int price(int count) { return count * watts; }
  }

  static final Item[] ITEMS = {new Book(3), new Pen(5), new Lamp(7)};
  static final long[] SHELF = new long[4096];
  static Object[] kept = new Object[200_000];
  static MethodHandle handle;
  static volatile long sink;

  static long checksum(String text) {
    long total = 0;
    for (int i = 0; i < text.length(); i++) total = (total * 31 + text.charAt(i)) % 1000003; // @sum
    return total;
  }

  static long list() {
    var rows = new TreeMap<Integer, String>();
    for (int i = 0; i < 100; i++) rows.put(i * 13 % 97, Integer.toString(i)); // @put
    return checksum(rows.toString()); // @checksum
  }

  // Little but prologues, epilogues and the stubs that choose a method.
  static long dispatch() {
    int total = 0;
    for (int i = 0; i < 3000; i++) total += ITEMS[i % 3].price(total);
    return total;
  }

  static long copy() {
    for (int i = 0; i < 100; i++) System.arraycopy(SHELF, i & 1, SHELF, 2048, 2000);
    return SHELF[1];
  }

  static long refuse(int count) {
    if (count % 3 != 0) throw new IllegalStateException();
    return count;
  }

  static long recover() {
    long total = 0;
    for (int i = 0; i < 100; i++) {
      try {
        total += refuse(i);
      } catch (IllegalStateException refusal) {
        total++;
      }
    }
    return total;
  }

  static long many(long a, long b, long c, long d, long e, long f, long g, long h) {
    return a + b + c + d + e + f + g + h + checksum("an argument for each register, and more");
  }

  static long invoke() {
    try {
      long total = 0;
      for (long i = 0; i < 100; i++) total += (long) handle.invokeExact(i, i, i, i, i, i, i, total);
      return total;
    } catch (Throwable failure) {
      throw new AssertionError(failure);
    }
  }

  static long allocate() {
    int first = (int) (System.nanoTime() % 100_000);
    for (int i = 0; i < 1000; i++) kept[first + i * 97] = new int[40];
    return first;
  }

  static long descend(int depth) {
    return depth == 0 ? list() : descend(depth - 1) + 1;
  }

  static long park() {
    Thread.yield();
    return list();
  }

  static LongSupplier work(String kind) {
    return switch (kind) {
      case "list" -> () -> list();
      case "deep" -> () -> descend(300);
      case "park" -> () -> park();
      case "allocate" -> () -> allocate();
      default -> () -> dispatch() + copy() + recover() + invoke();
    };
  }

  static void serve(LongSupplier work, long milliseconds) {
    var process = ProcessHandle.current();
    long end = process.info().totalCpuDuration().get().toMillis() + milliseconds;
    do {
      for (long pause = System.nanoTime() + 50_000_000; System.nanoTime() < pause; )
        sink = work.getAsLong(); // @work
    } while (process.info().totalCpuDuration().get().toMillis() < end);
  }

  public static void main(String[] arguments) throws Exception {
    var longs = java.util.Collections.<Class<?>>nCopies(8, long.class);
    handle = MethodHandles.lookup().findStatic(Orders.class, "many", MethodType.methodType(long.class, longs));
    var work = work(arguments[0]);
    long milliseconds = Long.parseLong(arguments[1]);
    System.out.println("ready");
    if (arguments.length == 2) {
      serve(work, milliseconds); // @serve
    } else {
      Runnable task = () -> serve(work, milliseconds);
      ((Thread) Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task)).join();
    }
  }
}
