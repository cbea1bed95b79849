// Counts words, as something to profile.
import java.util.HashMap;
import java.util.Map;

public class Words {
  static String makeText(int seed) {
    var text = new StringBuilder();
    for (int number = 0; number < 20_000; number++) text.append(" Word").append(number * seed % 997);
    return text.toString();
  }

  static Map<String, Integer> countWords(String text) {
    var counts = new HashMap<String, Integer>();
    for (var word : text.toLowerCase().split(" ")) counts.merge(word, 1, Integer::sum);
    return counts;
  }

  public static void main(String[] arguments) {
    int total = 0;
    for (int seed = 0; seed < 500; seed++) total += countWords(makeText(seed)).size();
    System.out.println(total);
  }
}
