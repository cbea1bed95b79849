#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "engine/symbols/binary.hpp"
#include "engine/symbols/jit/code_pieces.hpp"
#include "engine/symbols/jit/jit_records.hpp"

namespace perfhost::symbols {

// What a JIT put where, and when. A JIT uses addresses again, so each function has a range to
// itself in this binary: the one where it was first put, unless another function has that.
// One thread adds and translates, and any may ask for names.
class JitTable final : public Binary {
 public:
  struct Period {
    std::uint64_t earliest = 0;
    std::uint64_t latest = 0;
  };
  // From the times of a jitdump file to the recording's.
  struct Clock {
    std::int64_t offset = 0;
    std::optional<Period> period;  // If set, it stands for all of them.
  };
  // What is added is no older than what came before.
  void add(const JitRecords& records, const Clock& clock);
  void add_perf_map(std::string_view text, const Period& written);

  // How far its times may be off: `error` at `time`, and more away from then as clocks drift.
  struct Doubt {
    std::uint64_t error = 0;
    std::uint64_t time = 0;
  };
  void set_doubt(const Doubt& doubt) { doubt_ = doubt; }

  // Placements are missing that are later than `time` and than all that it has. Adding undoes this.
  void tear(std::uint64_t time);
  bool is_torn() const { return torn_after_ != UINT64_MAX; }

  // How many placements had surely happened by some time, and how many possibly.
  struct Epoch {
    std::size_t surely = 0;
    std::size_t possibly = 0;
    bool is_in_doubt = false;

    bool operator==(const Epoch&) const = default;
  };
  Epoch epoch_at(std::uint64_t time) const;
  std::size_t size() const { return placements_.size(); }

  bool may_have_placed(std::uint64_t address, const Epoch& epoch) const {
    return pieces_.find(address, epoch.possibly).value_or(SIZE_MAX) < epoch.possibly;
  }
  // From an address in the process to one of ours. Nothing if it may have been either of two
  // functions'.
  std::optional<std::uint64_t> translate(std::uint64_t address, const Epoch& epoch) const;

  std::optional<Function> function_at(std::uint64_t address) override;
  SourceLine line_at(std::uint64_t address) override;
  std::vector<SourceFrame> frames_at(std::uint64_t address) override;
  symbols::Code code_of(const Function& function) override;
  std::string why_no_code() const override;
  std::string problem() const override { return refusal; }
  Search search() const override { return {.used = {path.empty() ? "the recording" : path}}; }

  std::string path;  // Of the jitdump file, if the recording lacks some of what that says.
  std::string refusal;
  // Gives the whole jitdump file, which alone has the machine code. Throws MissingCode.
  std::function<std::string()> read_dump;

 private:
  struct Code {
    RawSymbol symbol;
    std::vector<JitLine> lines;
    JitPlacement load{};  // As its jitdump file has it.
  };
  struct Dump {
    std::string bytes;
    JitRecords records;
  };
  struct Placement {
    std::uint64_t earliest;
    std::uint64_t latest;
    std::uint64_t start;
    const Code* code;
  };

  const Code& keep(std::uint64_t start, std::uint32_t size, std::string_view name,
                   std::vector<JitLine> lines, const JitPlacement& load = {});
  const JitRecords& dumped_records();
  std::optional<Function> function_beside(const Code& code, std::uint64_t address);
  void place(Period period, std::uint64_t start, const Code& code);
  std::size_t count_by(std::uint64_t time, std::uint64_t Placement::* bound) const;
  const Code* code_at(std::uint64_t address) const;

  Doubt doubt_;
  std::uint64_t torn_after_ = UINT64_MAX;
  bool reuses_addresses_ = false;
  mutable std::mutex mutex_;
  std::map<std::uint64_t, Code> codes_;  // By their own addresses.
  std::uint64_t spare_address_ = std::uint64_t{1} << 60;
  std::unordered_map<std::uint64_t, const Code*> known_;  // By index, or a perf map's by start.
  std::vector<Placement> placements_;                     // In time order.
  CodePieces pieces_;
  StringStore strings_;
  std::unique_ptr<Dump> dump_;  // Null until code is asked for.
};

}  // namespace perfhost::symbols
