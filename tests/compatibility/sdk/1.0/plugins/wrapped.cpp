// The plugins beside this file again, through the C++ wrapper.
#include <perfhost/analysis.hpp>
#include <perfhost/command.hpp>
#include <perfhost/decoder.hpp>
#include <perfhost/demangler.hpp>
#include <perfhost/format.hpp>
#include <perfhost/pmu.hpp>
#include <perfhost/printer.hpp>
#include <perfhost/sort_key.hpp>
#include <perfhost/suggest.hpp>
#include <perfhost/table_builder.hpp>
#include <sstream>

namespace {

std::string line_of(const auto&... pieces) {
  std::ostringstream line;
  (line << ... << pieces) << '\n';
  return line.str();
}

struct Command {
  static constexpr auto arguments = "FILE";
  perfhost::Reading reading;

  void declare(perfhost::Options& options) { reading.filter.declare(options, "c   "); }

  int run(const perfhost::Invocation& invocation) const {
    const auto& host = invocation.host;
    host.override_setting("frozen.colour", "blue", "the plugin");
    perfhost::write_stdout(line_of("setting ", host.setting("frozen.colour")->value));

    perfhost::Recording recording(host, invocation.arguments.at(0), reading);
    while (const auto samples = recording.read()) {
      for (const auto sample : *samples) print(recording.profile(), sample);
    }

    perfhost::Printer printer(host, {.format = "csv"});
    perfhost::Recording(host, invocation.arguments.at(0), reading)
        .group({.keys = "symbol"}, [&](const perfhost::Table& table) { print(printer, table); });
    printer.finish();
    return 0;
  }

  static void print(const perfhost::Profile& profile, const perfhost::Sample& sample) {
    const auto thread = profile.thread(sample.thread);
    const auto location = profile.location(profile.frame(sample.stack).location);
    perfhost::write_stdout(
        line_of("sample ", profile.event(sample.event).name, ' ', thread.name, ' ', thread.tid, ' ',
                profile.symbol(location.symbol).name, ' ', profile.file(location.file).path, ':',
                profile.source_line(location.id).line, ' ', profile.cpu(0).socket));
  }

  static void print(perfhost::Printer& printer, const perfhost::Table& grouped) {
    perfhost::TableBuilder table;
    auto& samples = table.add_column("samples", "Samples", PERFHOST_COLUMN_UNSIGNED);
    auto& symbols = table.add_column("symbol", "Symbol");
    for (std::uint32_t row = 0; row < grouped.row_count(); ++row) {
      grouped.columns().at(1).visit(row, [&](auto count) {
        if constexpr (std::is_same_v<decltype(count), std::uint64_t>) samples.add_integer(count);
      });
      symbols.add_text(grouped.columns().back().text(row));
    }
    printer.print(table.build());
  }
};

std::string_view initial(const perfhost::Symbol& symbol) { return symbol.name.substr(0, 1); }

class Format {
 public:
  explicit Format(const perfhost::Output& output) : output_(output) {}

  void write(const perfhost::Table& table) const {
    for (const auto& column : table.columns()) {
      for (std::uint32_t row = 0; row < table.row_count(); ++row) {
        column.visit(row, [&](auto cell) { write_cell(column.name(), cell); });
      }
    }
  }

  void begin(const perfhost::Profile& profile) const {
    output_.write(profile.event_count() == 1 ? "one event\n" : "events\n");
  }

  void write(const perfhost::Samples& samples) const {
    for (const auto sample : samples) {
      output_.write(line_of(sample.time, ' ', sample.period, ' ', std::hex, sample.ip));
    }
  }

 private:
  void write_cell(std::string_view name, perfhost::Percent cell) const {
    output_.write(line_of(name, ' ', cell.value, '%'));
  }
  void write_cell(std::string_view name, auto cell) const {
    output_.write(line_of(name, ' ', cell));
  }

  perfhost::Output output_;
};

struct Events {
  static void describe(const perfhost::PmuRequest& request) {
    if (!request.matches("Frozen-1-2")) return;
    request.add(
        perfhost_pmu_event{.name = "frozen.event", .terms = "event=0x12,umask=0x34,period=5003"});
    request.add(perfhost_pmu_metric{.name = "frozen_metric", .formula = "frozen.event * 2"});
  }
};

class Trace {
 public:
  static constexpr std::uint32_t abilities = PERFHOST_DECODER_BRANCHES;
  static constexpr std::uint32_t record_size = 16;

  explicit Trace(const perfhost::TraceSource& source)
      : pmu_type_(static_cast<std::uint32_t>(source.words().front())) {}
  perfhost::TraceTraits traits() const { return {.pmu_type = pmu_type_}; }

  class Cursor {
   public:
    void start(const perfhost::TracePiece& piece) {
      piece_ = piece;
      rest_ = piece.bytes();
    }

    bool advance(perfhost::Steps& steps) {
      if (rest_.empty()) return false;
      std::array<std::uint64_t, 2> ends{};
      memcpy(ends.data(), rest_.data(), record_size);
      rest_ = rest_.subspan(record_size);
      steps.add(ends[1] == 0 ? piece_.error(7, ends[0], "No target")
                             : perfhost_step{.ip = ends[0],
                                             .target = ends[1],
                                             .flow = PERFHOST_FLOW_BRANCH,
                                             .kind = PERFHOST_STEP_BRANCH});
      return true;
    }

   private:
    perfhost::TracePiece piece_;
    perfhost::TraceBytes rest_;
  };

 private:
  std::uint32_t pmu_type_;
};

std::string demangle(const std::string& name) { return name.substr(strlen("_Frozen_")); }

}  // namespace

PERFHOST_PLUGIN(perfhost::command<Command>("frozen", "A command of 1.0"),
                perfhost::sort_key<initial>("frozen", "Initial", "A sort key of 1.0"),
                perfhost::format<Format>("frozen", "A format of 1.0", ".frozen"),
                perfhost::pmu<Events>("frozen", "A PMU of 1.0", "Frozen-1-.*"),
                perfhost::decoder<Trace>("frozen", "A decoder of 1.0", "1001,frozen"),
                perfhost::demangler<demangle>("frozen", "A demangler of 1.0", "_Frozen_"))
