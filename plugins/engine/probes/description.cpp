#include "engine/probes/description.hpp"

#include <fmt/format.h>

#include "engine/tracepoints/bit_fields.hpp"
#include "support/printable.hpp"

namespace perfhost::probes {
namespace {

std::string sentence(const kernel::Probe& probe, const std::string& point, std::string_view file) {
  auto text = fmt::format("on {}{}{}", point, file.empty() ? "" : " in ", file);
  std::string_view before = " with ";
  for (const std::string_view argument : probe.arguments) {
    if (tracepoints::width_named_by(argument) != 0) continue;
    text.append(std::exchange(before, " ")).append(argument.substr(0, argument.find('=')));
  }
  return printable(text);
}

std::string point_text(Program& program, const Place& place, bool on_return) {
  const auto* owner = place.owner();
  const std::string suffix = on_return ? "%return" : "";
  if (owner != nullptr) {
    const auto [path, first_line] = owner->declared_at();
    const auto name = owner->is_inlined() || program.function_at(place.address) == nullptr ||
                              !program.folded_at(place.address).empty()
                          ? owner->qualified_name()
                          : program.plain_name(*program.function_at(place.address));
    if (place.is_entry) return fmt::format("{}{}@{}", name, suffix, path);
    for (const auto& [address, source, column, ends] :
         program.sources()->statements_of(owner->unit())) {
      if (address == place.address && source.path == path && source.line > first_line) {
        return fmt::format("{}:{}@{}", name, source.line - first_line, path);
      }
    }
  }
  auto text = offset_text(program, place.address);
  if (text.ends_with("+0")) text.resize(text.size() - 2);
  return text + suffix;
}

Place place_of_probe(Program& program, std::uint64_t address) {
  auto* sources = program.sources();
  Place place{.address = address,
              .scopes = sources != nullptr ? sources->scopes_at(address) : Scopes()};
  // Of the functions that start here, the outermost.
  for (auto scope = place.scopes.begin(); scope != place.scopes.end(); ++scope) {
    if (!scope->is_function() || scope->start() != address) continue;
    place.scopes.erase(scope + 1, place.scopes.end());
    place.is_entry = true;
    break;
  }
  return place;
}

}  // namespace

std::string offset_text(const Program& program, std::uint64_t address) {
  const auto* function = program.function_at(address);
  if (function == nullptr) return fmt::format("{:#x}", address);
  return fmt::format("{}+{}", program.plain_name(*function), address - function->address);
}

std::string describe(const kernel::Probe& probe, Program& program, const Place& place) {
  return sentence(probe, point_text(program, place, probe.on_return),
                  program.is_kernel() ? "" : program.name());
}

std::string describe_listed(const kernel::Probe& probe,
                            const std::function<Program*(const std::string& path)>& program_for) {
  const std::string suffix = probe.on_return ? "%return" : "";
  if (probe.kind == kernel::ProbeKind::kernel) {
    const auto length = probe.place.size() - (probe.place.ends_with("+0") ? 2 : 0);
    return sentence(probe, probe.place.substr(0, length) + suffix, "");
  }
  const auto path = probe.path();
  const std::uint64_t offset = probe.offset();
  auto* program = program_for(path);
  const auto address =
      program != nullptr ? program->file()->load_segments().address_of(offset) : std::nullopt;
  if (!address) return sentence(probe, fmt::format("{:#x}{}", offset, suffix), path);
  return describe(probe, *program, place_of_probe(*program, *address));
}

}  // namespace perfhost::probes
