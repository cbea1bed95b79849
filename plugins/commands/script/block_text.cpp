#include "block_text.hpp"

#include "support/printable.hpp"

namespace perfhost::script {
namespace {

// Code that runs so far with no branch is a gap in the record of branches.
constexpr std::uint64_t longest_block = 16 << 10;

bool are_on_one_side(std::uint64_t first, std::uint64_t second) {
  return first >> 63 == second >> 63;
}

}  // namespace

void BlockText::add(Text& text, Fields fields, const model::Batch& batch, std::uint32_t row) {
  auto branches = batch.details.branches_of(row);  // The latest is first.
  if (branches.empty()) return;
  if (style_.most_blocks != 0)
    branches = branches.first(std::min(branches.size(), std::size_t{style_.most_blocks} + 1));
  Listing listing{text, fields, recording_.catalog().threads[batch.thread[row]].tid};
  text.add("\n");
  if (branches.back().from_ip != 0 && has_code(LocationId(branches.back().from)))
    add_branch(listing, branches.back(), 0);
  for (std::size_t older = branches.size() - 1; older != 0; --older) {
    const Place start{LocationId(branches[older].to), branches[older].to_ip};
    // A record of user branches has the kernel's return, but not the entry to it.
    if (older > 1 && start.ip != 0 && !are_on_one_side(start.ip, branches[older - 1].from_ip))
      --older;
    add_block(listing, start, branches[older - 1]);
  }
  const auto& last = branches.front();
  if (last.from_ip != batch.ip[row] && (last.flags & PERFHOST_BRANCH_ABORT) == 0)
    add_last_block(listing, {LocationId(last.to), last.to_ip},
                   {batch.location[row], batch.ip[row]});
}

void BlockText::add_block(Listing& listing, Place start, const perfhost_branch& branch) {
  const auto places = instructions_between(start, branch.from_ip);
  if (places.empty()) return;
  for (const auto& place : places) {
    if (place.ip == branch.from_ip) return add_branch(listing, branch, places.size());
    add_instruction(listing, place);
  }
  listing.text.add("\tmismatch of LBR data and executable\n");
}

// The CPU may have left out its very last branches, and the code then leads somewhere else.
void BlockText::add_last_block(Listing& listing, Place start, Place sample) {
  constexpr std::uint64_t longest_guess = 128;
  const auto places =
      instructions_between(start, sample.ip >= start.ip ? sample.ip : start.ip + longest_guess);
  if (places.empty() && has_code(sample.location)) add_instruction(listing, sample);
  for (const auto& place : places) {
    add_instruction(listing, place);
    if (place.ip != sample.ip && reader_.always_branches(place.location))
      return listing.text.add("\t... not reaching sample ...\n");
  }
}

void BlockText::add_branch(Listing& listing, const perfhost_branch& branch,
                           std::size_t instructions) {
  const Place place{LocationId(branch.from), branch.from_ip};
  auto& text = listing.text;
  add_label(listing, place.location);
  text.add(FMT_COMPILE("\t{:016x}\t{:30}\t"), place.ip, describe(listing.fields, place));
  if (listing.fields[brstackinsnlen])
    text.add(FMT_COMPILE("ilen: {}\t"), reader_.bytes_at(place.location).size());
  if (listing.fields[srcline])
    text.add(FMT_COMPILE(" srcline: {}\t"), describe_line(place.location));
  const auto mark = [&](std::uint64_t flag, std::string_view word) {
    return (branch.flags & flag) != 0 ? word : "";
  };
  text.add(FMT_COMPILE("#{}{}{}{}"), mark(PERFHOST_BRANCH_PREDICTED, " PRED"),
           mark(PERFHOST_BRANCH_MISPREDICTED, " MISPRED"),
           mark(PERFHOST_BRANCH_IN_TRANSACTION, " INTX"), mark(PERFHOST_BRANCH_ABORT, " ABORT"));
  if (const std::uint64_t cycles = branch.flags >> PERFHOST_BRANCH_CYCLES_SHIFT & UINT16_MAX) {
    text.add(FMT_COMPILE(" {} cycles [{}]"), cycles, listing.cycles += cycles);
    if (instructions != 0) {
      text.add(FMT_COMPILE(" {:.2f} IPC"),
               static_cast<double>(instructions) / static_cast<double>(cycles));
    }
  }
  end_line(listing, place.location);
}

void BlockText::add_instruction(Listing& listing, Place place) {
  add_label(listing, place.location);
  listing.text.add(FMT_COMPILE("\t{:016x}\t{}"), place.ip, describe(listing.fields, place));
  if (listing.fields[brstackinsnlen])
    listing.text.add(FMT_COMPILE("\tilen: {}"), reader_.bytes_at(place.location).size());
  end_line(listing, place.location);
}

// Where the code has come into another function.
void BlockText::add_label(Listing& listing, LocationId location) {
  auto& names = recording_.names();
  const SymbolId id = names.symbol_of(location);
  const auto& symbol = names.symbol(id);
  if (symbol.is_unknown || std::exchange(listing.function, id) == id) return;
  const std::uint64_t offset = recording_.catalog().locations[location].address - symbol.start;
  listing.text.add(FMT_COMPILE("\t{}{}:"), symbol.name,
                   offset != 0 ? fmt::format("+{}", offset) : "");
  if (listing.fields[srcline]) listing.text.add("\t" + describe_line(location));
  listing.text.add("\n");
}

void BlockText::end_line(Listing& listing, LocationId location) {
  listing.text.add("\n");
  if (listing.fields[srccode])
    source_code_.add(listing.text, listing.tid, recording_.names().source_line(location));
}

// Those that start no later than `last`. They get their locations together, and so their names.
std::vector<BlockText::Place> BlockText::instructions_between(Place start, std::uint64_t last) {
  std::vector<Place> places;
  if (start.ip == 0 || last - start.ip > longest_block) return places;
  auto& catalog = recording_.source().catalog();
  for (Place place = start; has_code(place.location);) {
    places.push_back(place);
    const std::size_t length = reader_.bytes_at(place.location).size();
    if (length > last - place.ip) break;
    auto next = catalog.locations[place.location];
    next.address += length;
    place = {catalog.intern(next), place.ip + length};
  }
  return places;
}

bool BlockText::has_code(LocationId location) {
  if (!reader_.bytes_at(location).empty()) return true;
  if (!std::exchange(has_warned_, true))
    recording_.host().warn("'brstackinsn' leaves out the blocks whose code is not on this machine");
  return false;
}

std::string BlockText::describe(Fields fields, Place place) {
  if (fields[brstackdisasm] || style_.disassembles)
    return reader_.text_at(place.location, place.ip);
  std::string words = "insn: ";
  for (const char byte : reader_.bytes_at(place.location))
    fmt::format_to(std::back_inserter(words), FMT_COMPILE("{:02x} "),
                   static_cast<unsigned char>(byte));
  return words;
}

std::string BlockText::describe_line(LocationId location) {
  const auto [path, line] = recording_.names().source_line(location);
  if (path.empty()) return "??:0";
  return fmt::format(
      "{}:{}", printable(style_.full_source_paths ? path : path.substr(path.rfind('/') + 1)), line);
}

}  // namespace perfhost::script
