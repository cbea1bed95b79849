import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.IntConsumer;

// Loads, runs and unloads two classes that differ in nothing but their names, so that each comes to
// lie where the other has just been. Only `viaLeft` calls Left, and only `viaRite` calls Rite.
public class Churn extends ClassLoader {
  static IntConsumer load(String name) throws Exception {
    byte[] bytes = Files.readAllBytes(Path.of(name + ".class"));
    return (IntConsumer) new Churn().defineClass(name, bytes, 0, bytes.length).getConstructor().newInstance();
  }

  static void viaLeft(int count) throws Exception { load("Churn$Left").accept(count); }

  static void viaRite(int count) throws Exception { load("Churn$Rite").accept(count); }

  public static class Left implements IntConsumer {
    volatile int sink;

    public void accept(int count) { for (int i = 0; i < count; i++) sink++; }
  }

  public static class Rite implements IntConsumer {
    volatile int sink;

    public void accept(int count) { for (int i = 0; i < count; i++) sink++; }
  }

  public static void main(String[] arguments) throws Exception {
    for (int round = 0; round < 40; round++) {
      int count = round % 20 == 19 ? 20_000_000 : 300_000;
      viaLeft(count);
      System.gc();
      viaRite(count);
      System.gc();
    }
  }
}
