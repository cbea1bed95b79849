// Records and decodes an imaginary PMU, which now and then writes down the time, the address of
// the current instruction and the temperature.
//
//   perfhost --plugin ticker.so record -e ticker//u ./program
//   perfhost --plugin ticker.so script
#include <perfhost/decoder.hpp>

namespace {

struct Tick {
  std::uint64_t nanoseconds;
  std::uint64_t ip;
  std::uint64_t degrees;
};

class Ticker {
 public:
  static constexpr std::uint32_t record_size = sizeof(Tick);
  static constexpr std::array events = {perfhost::trace_event("tick", 0x7469636b, 'o')};

  static std::vector<std::uint64_t> info(const perfhost::TraceSetup& /*setup*/,
                                         const perf_event_attr& attributes) {
    return {attributes.type};
  }

  explicit Ticker(const perfhost::TraceSource& source) {
    if (source.words().empty()) throw perfhost::Error("the info record is empty");
    pmu_type_ = static_cast<std::uint32_t>(source.words().front());
  }

  perfhost::TraceTraits traits() const {
    return {.pmu_type = pmu_type_, .timing = PERFHOST_TIMING_STEPS, .clock = {.multiplier = 1}};
  }

  static std::string payload_text(std::uint32_t /*event*/, std::string_view payload) {
    return " " + std::string(payload.substr(0, payload.find('\0'))) + " degrees ";
  }

  class Cursor {
   public:
    void start(const perfhost::TracePiece& piece) {
      piece_ = piece;
      rest_ = piece.bytes();
    }

    bool advance(perfhost::Steps& steps) {
      if (rest_.empty()) return false;
      Tick tick{};
      memcpy(&tick, rest_.data(), sizeof(tick));
      rest_ = rest_.subspan(sizeof(tick));
      steps.add_time(tick.nanoseconds);
      steps.add(tick.ip != 0 ? piece_.sample(0, tick.ip, std::to_string(tick.degrees))
                             : piece_.error(1, 0, "Too hot to tell"));
      return true;
    }

   private:
    perfhost::TracePiece piece_;
    perfhost::TraceBytes rest_;
  };

 private:
  std::uint32_t pmu_type_;
};

}  // namespace

PERFHOST_PLUGIN(perfhost::decoder<Ticker>("ticker", "An imaginary thermometer", "1000,ticker"))
