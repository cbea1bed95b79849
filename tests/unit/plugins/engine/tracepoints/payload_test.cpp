#include <gmock/gmock.h>

#include "engine/perfdata/tracing_data.hpp"
#include "engine/tracepoints/tracepoints.hpp"
#include "support/trace_formats.hpp"

namespace perfhost::test {
namespace {

using tracepoints::Tracepoints;

constexpr std::string_view damaged = "[damaged payload]";

const std::string mixed =
    format_text("mixed", 7,
                {{"char comm[4]", 4},
                 {"short delta", 2, true},
                 {"u16 port", 2},
                 {"void * site", 8},
                 {"__data_loc char[] path", 4},
                 {"__rel_loc char[] note", 4},
                 {"int pair[2]", 8, true},
                 {"__u8 address[4]", 4}},
                R"("%s %hd %u %ps %s %s %d %pI4", REC->comm, REC->delta, REC->port, REC->site, )"
                R"(__get_str(path), __get_rel_str(note), REC->pair[1], REC->address)");

std::string mixed_payload(const TraceEncoder& e) {
  return e.common(7) + TraceEncoder::text("sh", 4) + e.number(-3, 2) + e.number(65000, 2) +
         e.number(0x1010, 8) + e.number(3 << 16 | 44, 4) + e.number(3 << 16 | 15, 4) +
         e.number(1, 4) + e.number(-2, 4) + "\x7f\1\2\3" + std::string("/a\0hi\0", 6);
}

tracepoints::TracingData data_of(const TraceEncoder& encoder, const std::string& format) {
  return perfdata::read_tracing_data(encoder.tracing_data("demo", {format}));
}

TEST(Payloads, DecodeInEitherByteOrder) {
  for (const bool big_endian : {false, true}) {
    const TraceEncoder encoder{.big_endian = big_endian};
    Tracepoints all(data_of(encoder, mixed), [](std::uint64_t address) {
      return tracepoints::KernelFunction{address == 0x1010 ? "work" : "", 0x1000};
    });
    EXPECT_EQ(all.find(8), nullptr);
    const auto& tracepoint = *all.find(7);
    const auto payload = mixed_payload(encoder);
    const auto value = [&](const char* name) { return tracepoint.find(name)->value_in(payload); };
    EXPECT_EQ(value("common_pid").integer, 5);
    EXPECT_EQ(value("comm").bytes, "sh");
    EXPECT_EQ(static_cast<std::int64_t>(value("delta").integer), -3);
    EXPECT_EQ(value("port").integer, 65000);
    EXPECT_EQ(value("path").bytes, "/a");
    EXPECT_EQ(value("note").bytes, "hi");
    EXPECT_EQ(static_cast<std::int64_t>(tracepoint.find("pair")->element(value("pair"), 1)), -2);
    std::vector<std::uint32_t> kinds;
    for (const auto& field : tracepoint.own_fields()) kinds.push_back(field.kind());
    EXPECT_THAT(kinds, testing::ElementsAre(PERFHOST_FIELD_TEXT, PERFHOST_FIELD_SIGNED,
                                            PERFHOST_FIELD_UNSIGNED, PERFHOST_FIELD_POINTER,
                                            PERFHOST_FIELD_TEXT, PERFHOST_FIELD_TEXT,
                                            PERFHOST_FIELD_ARRAY, PERFHOST_FIELD_ARRAY));
    EXPECT_EQ(all.text(tracepoint, payload), "sh -3 65000 work /a hi -2 127.1.2.3");
  }
}

TEST(Payloads, ProbesKeepTheirElementsAndSigns) {
  const TraceEncoder e;
  Tracepoints all(data_of(
      e, format_text("f", 7,
                     {{"unsigned long __probe_ip", 8},
                      {"s32 m[]", 8, true},
                      {"s16 s", 2, true},
                      {"s8 c[]", 2, true},
                      {"s32 cs", 4, true}},
                     R"x("(%lx) m={%d,%d} s=%d c={%d,%d} cs=%d", REC->__probe_ip, REC->m[0], )x"
                     "REC->m[1], REC->s, REC->c[0], REC->c[1], REC->cs")));
  const auto payload = e.common(7) + e.number(16, 8) + e.number(4, 4) + e.number(-5, 4) +
                       e.number(-2, 2) + e.number(-3, 1) + e.number(3, 1) + e.number(70000, 4);
  const auto& tracepoint = *all.find(7);
  EXPECT_EQ(tracepoint.find("m")->element_size(), 4);
  EXPECT_EQ(all.text(tracepoint, payload), "(10) m={4,-5} s=-2 c={-3,3} cs=70000");
}

TEST(Payloads, OldRecordingsBringTheirOwnSymbols) {
  const TraceEncoder encoder{.version = "0.5",
                             .kernel_symbols = "1000 T work\n2000 T rest\n",
                             .kernel_strings = "0x3000 : \"Start\"\n"};
  Tracepoints all(
      data_of(encoder, format_text("old", 7, {{"void * site", 8}, {"const char * why", 8}},
                                   R"("%pS %s", REC->site, REC->why)")));
  const auto payload = encoder.common(7) + encoder.number(0x1010, 8) + encoder.number(0x3000, 8);
  EXPECT_EQ(all.text(*all.find(7), payload), "work+0x10 Start");
}

TEST(Payloads, ShortOnesAreNotReadPastTheirEnd) {
  const TraceEncoder encoder;
  Tracepoints all(data_of(encoder, mixed));
  const auto& tracepoint = *all.find(7);
  const auto whole = mixed_payload(encoder);
  for (std::size_t size = 0; size < whole.size(); ++size) {
    const std::string_view payload(whole.data(), size);
    EXPECT_EQ(all.text(tracepoint, payload), damaged);
    EXPECT_EQ(tracepoint.find("port")->value_in(payload).integer, size >= 16 ? 65000 : 0);
    EXPECT_EQ(tracepoint.find("path")->value_in(payload).bytes, size >= 47 ? "/a" : "");
  }
  EXPECT_EQ(all.damaged_payloads(), whole.size());
  EXPECT_EQ(all.text(tracepoint, encoder.common(8) + whole.substr(8)), damaged);
}

TEST(Payloads, TheirLengthsIndexesAndDivisorsAreChecked) {
  const TraceEncoder encoder;
  const auto text = [&](const std::string& print, std::int64_t n) {
    Tracepoints all(data_of(encoder, format_text("n", 7, {{"u32 n", 4}, {"u8 b[4]", 4}}, print)));
    return std::string(all.text(*all.find(7), encoder.common(7) + encoder.number(n, 4) + "ABCD"));
  };
  for (const auto& [print, expected] : {std::pair{R"("%s", __print_hex(REC->b, REC->n))", "41 42"},
                                        {R"("%s", __print_array(REC->b, REC->n, 1))", "65 66"},
                                        {R"("%d%% %.*s", 1, REC->n, REC->b)", "1% AB"},
                                        {R"("%u", REC->b[REC->n])", "67"}}) {
    // libtraceevent 1.8 prints an array as the kernel does.
    EXPECT_EQ(text(print, 2) == "{0x41,0x42}" ? "65 66" : text(print, 2), expected);
    EXPECT_EQ(text(print, 1 << 30), damaged) << print;
  }
  EXPECT_EQ(text(R"("%u", 8 / REC->n)", 2), "4");
  EXPECT_EQ(text(R"("%u", 8 / REC->n)", 0), damaged);
  EXPECT_EQ(text(R"("%u", REC->n ? (8 / REC->n) : 9)", 0), "9");
}

TEST(TracingData, KeepsTheFormatsBeforeAnyDamage) {
  const auto second = format_text("second", 8, {}, "\"\"");
  const auto whole = TraceEncoder().tracing_data("demo", {mixed, second});
  for (std::size_t size = 0; size <= whole.size(); ++size) {
    const std::size_t expected = (size >= whole.find(mixed) + mixed.size() ? 1 : 0) +
                                 (size >= whole.find(second) + second.size() ? 1 : 0);
    EXPECT_EQ(perfdata::read_tracing_data(whole.substr(0, size)).tracepoints.size(), expected);
  }
}

}  // namespace
}  // namespace perfhost::test
