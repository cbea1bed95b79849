// Sound inputs for mutations to start from.
#include <elf.h>

#include "abi/bytes.hpp"
#include "commands/import/pprof_file.hpp"
#include "commands/import/simpleperf_features.hpp"
#include "support/custom_recording.hpp"
#include "support/jit_dump.hpp"
#include "support/synthetic_recording.hpp"
#include "targets.hpp"

namespace perfhost::fuzz {
namespace {

// A field of a protobuf message.
std::string field(int number, const std::string& bytes) {
  return std::string{static_cast<char>(number * 8 + 2), static_cast<char>(bytes.size())} + bytes;
}

std::string with_deferred_chain() {
  using Custom = test::CustomRecording;
  perf_event_attr attributes{.sample_period = 1, .sample_type = PERF_SAMPLE_CALLCHAIN};
  reinterpret_cast<unsigned char*>(&attributes)[44] |= 0xc0;  // defer_callchain and defer_output.
  Custom recording;
  recording.event("cycles", attributes);
  recording.sample(0, 1, 0x1000, Custom::words({3, 0x1000, static_cast<std::uint64_t>(-640), 7}));
  recording.note(22, 0, 2, Custom::words({7, 2, 0x2000, 0x3000}));
  return recording.bytes();
}

}  // namespace

Seeds part_file_seeds() {
  test::SyntheticRecording part;
  part.map(1, 1, 0x1000, 0x1000, "/app");
  part.sample({.time = 2, .ip = 0x1100});
  Seeds seeds = {part.file().substr(part.data_offset(), part.data_size())};
  part.compress(81);
  seeds.push_back(part.file().substr(part.data_offset(), part.data_size()));
  return seeds;
}

Seeds perfmon_seeds() {
  return {
      R"({"Events":[{"Unit":"PCU","EventName":"A.B","EventCode":"0x5","UMask":"0xcf","Filter":"na"}]})",
      R"j({"Metrics":[{"MetricName":"M","Events":[{"Name":"A.B:c1:SUP","Alias":"a"}],"Formula":"min(a,2)"}]})j"};
}

Seeds pprof_seeds() {
  auto labelled = test::cpu_profile();
  labelled.default_type("cpu");
  labelled.mapping(2, "[kernel.kallsyms]_text", 0xffffffff81000000);
  labelled.location(6, 2, 0xffffffff81000010);
  labelled.sample({6, 1}, {1, 7}, labelled.label("thread", "app") + labelled.label("tid", 5));
  return {test::cpu_profile().bytes(), labelled.string_table() + labelled.messages};
}

Seeds folded_seeds() {
  return {"main;parse(int, char);read_[k] 12\nmain;Draw.run_[j] 3000.5\n 1\n",
          "\xef\xbb\xbf# note\r\n<module> (app.py:3);work (a (b)/c.py:12)\t5\r\n\r\nidle 1\r"};
}

Seeds simpleperf_seeds() {
  using File = test::SimpleperfFile;
  const File app{"app", File::elf, 0x2000, 0x1000, {{0x2000, 0x20, "main"}, {0x2010, 8, "work"}}};
  const File dex{"dex", File::dex, 0, 0x40, {{0x300, 0x10, "App.run"}}};
  return {app.first_form() + dex.first_form(), app.second_form() + dex.second_form()};
}

Seeds recording_seeds() {
  Seeds seeds = {with_deferred_chain() + '\1'};
  for (char command = 0; command < 8; ++command) {
    test::SyntheticRecording recording;
    recording.event_names = {"cpu-clock", "faults"};
    recording.big_endian = command == 2;
    recording.with_stacks = true;
    recording.text_feature(3, "host");
    recording.name(1, 1, "app", true);
    recording.map(2, 1, 0x1000, 0x1000, "/app");
    recording.function(0x8000, "work");
    recording.fork(3, 2, 2, 1);
    recording.sample({.time = 4, .ip = 0x1100, .pid = 2, .callers = {0x1200, 0x1300}});
    recording.end_round();
    recording.sample({.time = 5, .ip = 0x8000, .event = 1, .in_kernel = true});
    recording.lost(6, 3);
    recording.exit(7, 2);
    if (command == 1) recording.compress(81);
    seeds.push_back(recording.file() + command);
    seeds.push_back(recording.pipe() + command);
  }
  return seeds;
}

Seeds event_seeds() {
  return {"cycles:ukpp,L1-dcache-load-misses", "group{instructions:u,faults/period=10/}:S",
          "cpu/event=0x3c,umask=1,edge,name='a b',call-graph=dwarf,stack-size=64/k",
          "r1a8,1:3,mem:0x1000/8:rw,duration_time", "inst_retired.any/freq=99,no-inherit/P"};
}

Seeds formula_seeds() {
  return {"(a.b + 2.5e3) / cpu@event\\=0x3c@ - 7 % 3",
          "min(a, -b) if #smt_on else d_ratio(a | 1, 0)",
          "has_event(a) & source_count(b) ^ (max(1, 2) > 3)", "strcmp_cpuid_str(0x410fd0c0) < 1"};
}

Seeds perfconfig_seeds() {
  return {"# note\n[report]\n\tchildren = false ; why\n\tgroup\n",
          "\xef\xbb\xbf[a \"b\"]\r\nkey = \"x \\\" y\\n\" \\\r\n z\r\n"};
}

Seeds perf_map_seeds() { return {"1000 20 first function\n0x1010 8 second\r\n2000 ffff third"}; }

Seeds jit_dump_seeds() {
  Seeds seeds;
  for (const bool is_swapped : {false, true}) {
    test::Dump dump(is_swapped);
    dump.lines(0x1000, "app.js", {3, 4});
    dump.unwinding("frames", "index");
    dump.load(1, 0x1000, 0x20, "first");
    dump.move(2, 0, 0x2000, 0x20);
    dump.load(3, 0x1010, 0x20, "second");
    seeds.push_back(dump.bytes);
  }
  return seeds;
}

Seeds jit_log_seeds() {
  return {field(1, "\x08\x01" + field(4, "1000 20 first\n") + "\x28\x01\x30\x02") +
          field(1, "\x08\x01" + field(4, "1010 20 second\n") + "\x28\x05\x30\x09")};
}

Seeds carried_feature_seeds() {
  return {kernel::ByteWriter().append("PHCARRY1").u16(209).u16(1).u32(5).append("piece").bytes()};
}

Seeds manifest_seeds() {
  using namespace std::string_view_literals;
  constexpr auto content = "sort-key/1 family\0key, alias\0A key\0command/1\0run\0\0"sv;
  const auto note = kernel::ByteWriter()
                        .u32(9)
                        .u32(content.size())
                        .u32(1)
                        .append("perfhost\0\0\0\0"sv)
                        .append(content)
                        .bytes();
  const Elf64_Ehdr header{.e_ident = {ELFMAG0, 'E', 'L', 'F'},
                          .e_type = ET_DYN,
                          .e_phoff = sizeof(Elf64_Ehdr),
                          .e_phentsize = sizeof(Elf64_Phdr),
                          .e_phnum = 1};
  const Elf64_Phdr segment{
      .p_type = PT_NOTE, .p_offset = sizeof(header) + sizeof(segment), .p_filesz = note.size()};
  return {kernel::ByteWriter().object(header).object(segment).append(note).bytes()};
}

Seeds line_table_seeds() {
  using namespace std::string_literals;
  const auto program = "\0\5\2\0\x10\0\0\1\3\x7f\x4b\4\1\x08\x0a\x21\2\4\0\1\1"s;
  const auto table = [&](const std::string& version, const std::string& files) {
    const auto header = "\1\1\1\xfb\x0e\x0d\0\1\1\1\1\0\0\0\1\0\0\1"s + files;
    const auto unit =
        kernel::ByteWriter().append(version).u32(header.size()).bytes() + header + program;
    return kernel::ByteWriter().u32(unit.size()).append(unit).bytes();
  };
  return {table("\4\0"s, "src\0\0main.c\0\1\0\0\0"s),
          table("\5\0\4\0"s, "\1\1\x08\1/src\0\3\1\x08\2\x0b\5\x1e\1main.c\0\0sixteen byte sum"s)};
}

Seeds embedded_seeds() {
  const auto place =
      "\x08\x10\x10\x01\x18\x02\x20\x08" + field(5, "\x01\x02\x07\x01\x02\x09") + "\x30\x02";
  return {field(1, "") + field(1, "main") + field(1, "app.c") +
          field(2, field(1, "app") + field(2, place))};
}

}  // namespace perfhost::fuzz
