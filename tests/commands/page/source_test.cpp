// Where the text of source files goes.
#include <unistd.h>

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

class PageSource : public LiveSandbox {
 protected:
  // Records a program whose one costly line claims to be the first of `path`.
  void record(const std::string& path) const {
    write("app.c", "static char pages[99][65536];\nint main(void) {\n#line 1 \"" + path +
                       "\"\nfor (int i = 0; i < 99; ++i) *(volatile char*)pages[i] = 1; }\n");
    output_of("cc -g app.c -o app && perfhost record -q -e faults:u -c 1 ./app");
  }

  // Whether the text is in the file, compressed or not.
  bool holds_secret(const std::string& name) const {
    return run(R"sh(/usr/bin/python3 -c '
import base64, re, sys, zlib
layers = [open(sys.argv[1], "rb").read()]
for text in re.findall(b"[>\"](e[A-Za-z0-9+/]{20,})[<\"]", layers[0]):
    layers.append(zlib.decompress(base64.b64decode(text + b"==")))
print(any(b"SECRET" in layer for layer in layers))' )sh" +
               name)
               .out == "True\n";
  }
};

TEST_F(PageSource, IsInAPrivateFileUnlessAskedFor) {
  write("text.c", "SECRET\n");
  record("text.c");
  output_of("umask 0; touch a.html.source.css; perfhost export -o a.html");
  EXPECT_FALSE(holds_secret("a.html"));
  EXPECT_TRUE(holds_secret("a.html.source.css"));
  EXPECT_EQ(output_of("stat -c %a a.html.source.css"), "600\n");

  output_of("perfhost export --format html >b.html; perfhost export --format html | cat >c.html");
  EXPECT_FALSE(holds_secret("b.html") || holds_secret("c.html"));
  output_of("perfhost export --embed-source -o d.html");
  output_of("perfhost profile --embed-source -o e.html -e faults:u -c 1 ./app");
  EXPECT_TRUE(holds_secret("d.html") && holds_secret("e.html"));
  EXPECT_THAT(lines_of("ls *.css"), ElementsAre("a.html.source.css", "b.html.source.css"));
  expect_failure("perfhost export --embed-source -o a.svg", "--embed-source is for html");
}

TEST_F(PageSource, IsNeverThatOfAnotherKindOfFile) {
  output_of("echo SECRET | tee key settings.json .env; ln -s key link.c");
  for (const auto* path : {"key", "settings.json", ".env", "link.c"}) {
    record(path);
    output_of("perfhost export -o a.html && perfhost export --embed-source -o b.html");
    EXPECT_FALSE(holds_secret("a.html.source.css") || holds_secret("b.html")) << path;
  }
}

TEST_F(PageSource, OfAPrivateFileElsewhereStaysOutOfThePage) {
  output_of("mkdir here; mkdir -m 700 other; echo SECRET >other/text.c");
  record("other/text.c");
  const auto outcome = run("cd here; perfhost export -i ../perf.data --embed-source -o a.html");
  EXPECT_THAT(outcome.err, HasSubstr("the page lacks the text of"));
  EXPECT_FALSE(holds_secret("here/a.html"));
  EXPECT_TRUE(holds_secret("here/a.html.source.css"));
}

TEST_F(PageSource, UnderSudoBelongsToTheCaller) {
  if (geteuid() != 0) GTEST_SKIP() << "not root";
  write("text.c", "SECRET\n");
  record("text.c");
  EXPECT_EQ(output_of("SUDO_UID=61234 perfhost export -o a.html; stat -c %u a.html.source.css"),
            "61234\n");
}

}  // namespace
}  // namespace perfhost::test
