#include "engine/query/annotation/annotator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/symbols/code/objdump.hpp"
#include "engine/symbols/demangle.hpp"

namespace perfhost::annotation {
namespace {

class Annotator {
 public:
  Annotator(const FunctionHits& hits, const AnnotationSettings& settings)
      : hits_(hits), settings_(settings), code_(hits.file->binary->code_of(hits.function)) {}

  AnnotatedFunction run(const EventGroup& group, SourceFiles& sources) {
    result_ = {&group,
               hits_.function.aliases.empty() ? fmt::format("{:#x}", hits_.function.start)
                                              : name_of(hits_.function),
               printable(hits_.file->path),
               printable(hits_.file->name),
               printable(code_.section),
               code_.address,
               hits_.totals};
    auto plain = settings_.objdump.empty() || code_.path.empty()
                     ? disassemble(code_, settings_.syntax)
                     : disassemble_with(settings_.objdump, code_, settings_.syntax);
    result_.instructions.reserve(plain.size());
    for (auto& each : plain) {
      result_.instructions.push_back({std::move(each), Costs(hits_.totals.size())});
    }
    for (auto& instruction : result_.instructions) {
      name_target(instruction);
      if (settings_.finds_lines) find_source(instruction, sources);
    }
    for (const auto& [location, costs] : hits_.by_address) {
      if (const auto index = index_of_location(location)) {
        add_costs(result_.instructions[*index].costs, costs);
      }
    }
    add_timing();
    return std::move(result_);
  }

 private:
  // An address inside an instruction counts as its start, so that no sample is lost.
  std::optional<std::size_t> index_of(std::uint64_t address) const {
    if (address - code_.address >= code_.bytes.size()) return std::nullopt;
    const auto& all = result_.instructions;
    const auto after =
        std::ranges::upper_bound(all, address - code_.address, {},
                                 [&](const auto& each) { return each.address - code_.address; });
    return static_cast<std::size_t>(after - all.begin()) - 1;
  }

  std::optional<std::size_t> index_of_location(std::uint64_t location) const {
    return index_of(location - hits_.function.start + code_.address);
  }

  const std::string& name_of(const symbols::Function& function) {
    const auto [entry, is_new] = names_.try_emplace(function.aliases.data());
    if (!is_new) return entry->second;
    const auto [symbol, name] = hits_.demangler->choose(function.aliases);
    return entry->second = printable(settings_.demangles ? name : symbol->name);
  }

  void name_target(AnnotatedInstruction& instruction) {
    const auto address = instruction.target ? instruction.target : instruction.data;
    if (!address) return;
    if (const auto symbol = code_.symbol_at(*address)) {
      instruction.target_name = name_of(*symbol);
      if (*address != symbol->start) {
        instruction.target_name += fmt::format("+{:#x}", *address - symbol->start);
      }
    }
    if (instruction.flow != Flow::jump || !instruction.target) return;
    if (const auto index = index_of(*address)) {
      instruction.jumps_to = index;
      ++result_.instructions[*index].jump_sources;
    }
  }

  void find_source(AnnotatedInstruction& instruction, SourceFiles& sources) const {
    auto& binary = *hits_.file->binary;
    const std::uint64_t location = instruction.address - code_.address + hits_.function.start;
    const auto frames = binary.frames_at(location);
    if (frames.empty()) return;
    const auto place_of = [&](const symbols::SourceFrame& frame) {
      if (frame.line.line == 0) return SourcePlace();
      const auto [path, line] = frame.line;
      return SourcePlace{&sources.file(path, binary.source_stamp(location, path)), line};
    };
    const auto& shown = settings_.enters_inlined_calls ? frames.front() : frames.back();
    instruction.place = place_of(shown);
    instruction.inlined_function = hits_.demangler->demangle(shown.inlined_function);
    instruction.outer_place = place_of(frames.back());
  }

  void add_timing() {
    std::map<std::size_t, Run> by_branch;
    for (const auto& run : hits_.runs) {
      const auto last = index_of_location(run.branch);
      if (!last) continue;
      by_branch[*last].count += run.count;
      by_branch[*last].cycles += run.cycles;
      const auto first = run.start ? index_of_location(*run.start) : std::nullopt;
      if (!first || *first > *last) continue;
      const auto add_to = [&, count = (*last - *first + 1) * run.count](Timing& timing) {
        timing.instructions += count;
        timing.cycles += run.cycles;
      };
      add_to(result_.timing);
      for (auto index = *first; index <= *last; ++index) add_to(result_.instructions[index].timing);
    }
    for (const auto& [index, sum] : by_branch) {
      result_.instructions[index].cycles =
          static_cast<double>(sum.cycles) / static_cast<double>(sum.count);
    }
    result_.has_cycles = !by_branch.empty();
  }

  const FunctionHits& hits_;
  const AnnotationSettings& settings_;
  symbols::Code code_;
  AnnotatedFunction result_;
  std::map<const symbols::RawSymbol*, std::string> names_;
};

// An unwinder has added it, so it has lines but no machine code.
AnnotatedFunction annotate_lines(const EventGroup& group, const FunctionHits& hits,
                                 SourceFiles& sources) {
  AnnotatedFunction result{.group = &group,
                           .name = std::string(hits.name).append(hits.ending),
                           .file_path = hits.file->path,
                           .file_name = hits.file->name,
                           .totals = hits.totals,
                           .has_code = false};
  auto& binary = *hits.file->binary;
  for (const auto& [address, costs] : hits.by_address) {
    auto& stand_in = result.instructions.emplace_back();
    stand_in.costs = costs;
    const auto [path, line] = binary.line_at(address);
    if (path.empty() || line == 0) continue;
    auto& file = sources.file(binary.find_source(path), binary.source_stamp(address, path));
    stand_in.place = stand_in.outer_place = {&file, line};
  }
  return result;
}

}  // namespace

AnnotatedFunction annotate(const EventGroup& group, const FunctionHits& hits, SourceFiles& sources,
                           const AnnotationSettings& settings) {
  if (hits.file->is_added) return annotate_lines(group, hits, sources);
  return Annotator(hits, settings).run(group, sources);
}

}  // namespace perfhost::annotation
