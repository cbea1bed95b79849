// Old versions of perf pad a build id to 20 bytes with zeros.
#include "support/sandbox.hpp"
#include "support/synthetic_recording.hpp"

namespace perfhost::test {
namespace {

class ShortBuildId : public Sandbox {
 protected:
  // Caches a program with that id, and writes a recording of it that was made elsewhere.
  void prepare(const std::string& id) const {
    write("app.c", "int main(void) { return 0; }");
    output_of(
        "rm -rf .debug; cc -no-pie app.c -o app -Wl,-Ttext-segment=0x400000 -Wl,--build-id=0x" +
        id + "; perfhost buildid-cache --add app");
    // A header of 8 bytes in user mode, a pid, the id in 24 bytes, and the path.
    std::string entry("\0\0\0\0\2\0\x34\0\xff\xff\xff\xff", 12);
    for (std::size_t digit = 0; digit < id.size(); digit += 2)
      entry += static_cast<char>(std::stoi(id.substr(digit, 2), nullptr, 16));
    entry.resize(36);
    entry += "/elsewhere/app";
    entry.resize(0x34);
    SyntheticRecording recording;
    recording.feature(2, entry);
    recording.map(1, 1, 0x400000, 0x10000, "/elsewhere/app");
    recording.sample(
        {.time = 2, .ip = std::stoul(output_of("nm app | grep ' main$'"), nullptr, 16)});
    write("perf.data", recording.file());
  }
};

TEST_F(ShortBuildId, FindsItsProgramInTheCache) {
  for (const auto* id :
       {"0123456789abcdef", "0123456789abcd00", "0123456789abcdef0123456789abcdef", "01234567"}) {
    prepare(id);
    EXPECT_EQ(samples_by("sym"), (Counts{{"[.] main", 1}})) << id;
    EXPECT_EQ(output_of("perfhost buildid-cache --missing perf.data"), "") << id;
  }
}

}  // namespace
}  // namespace perfhost::test
