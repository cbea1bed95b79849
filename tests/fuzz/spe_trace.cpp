#include <cstdlib>
#include <cstring>

#include "decoders/arm-spe/packet_text.hpp"
#include "decoders/arm-spe/settings.hpp"
#include "support/spe_recording.hpp"
#include "targets.hpp"

namespace perfhost::fuzz {
namespace {

void read_as_spe_info(std::string_view input) try {
  std::vector<std::uint64_t> words(input.size() / 8);
  input.copy(reinterpret_cast<char*>(words.data()), 8 * words.size());
  auto source = sized<perfhost_trace_source>();
  source.words = words.data();
  source.word_count = static_cast<std::uint32_t>(words.size());
  source.cpu_id = "";
  source.config = [](void*, std::uint32_t) { return std::uint64_t{0}; };
  spe::Settings(TraceSource(&source)).encoding_on(0);
} catch (const Error&) {
  return;
}

}  // namespace

// The input is tried as a trace, and as the words of an info record.
bool read_spe_trace(std::string_view input) {
  read_as_spe_info(input);
  const TraceBytes bytes(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
  spe::dump_packets(bytes, {nullptr, [](void*, perfhost_string) { return perfhost_status{}; }});
  const std::size_t middle = spe::find_record(bytes, bytes.size() / 2);
  if (middle < bytes.size() / 2 || middle > bytes.size()) std::abort();

  using Outcome = spe::RecordReader::Outcome;
  spe::RecordReader reader(bytes);
  bool has_record = false;
  for (auto outcome = Outcome::damage; outcome != Outcome::end;) {
    const std::size_t before = reader.offset();
    spe::Record record;
    outcome = reader.next(record);
    if (outcome != Outcome::end && reader.offset() <= before) std::abort();
    spe::data_source_of(record, spe::Encoding::neoverse);
    has_record = has_record || outcome == Outcome::record;
  }
  return has_record;
}

Seeds spe_trace_seeds() {
  using test::SpeOperation;
  const auto trace =
      SpeOperation{.address = 8, .physical_address = 8, .source = 9, .context = 7, .ticks = 5}
          .bytes() +
      std::string(20, '\0') + SpeOperation{.kind = SpeOperation::branch, .address = 4}.bytes();
  return {trace, test::CustomRecording::words({2, 4, 9, 1, 0, 0, 3, 0x413fd0c1, 9, 256}) + trace};
}

}  // namespace perfhost::fuzz
