#include "payload.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <numeric>
#include <perfhost/threads.hpp>

#include "content.hpp"

namespace perfhost::html {
namespace {

using Json = nlohmann::json;

void append_number(std::string& bytes, std::uint64_t number) {
  for (; number >= 128; number >>= 7) bytes += static_cast<char>(number | 128);
  bytes += static_cast<char>(number);
}

// Writes the depths and then the labels in depth-first order, and gives each node's position.
std::vector<std::uint32_t> encode_tree(std::span<const CallTree::Node> nodes, std::string& bytes) {
  std::vector<std::uint32_t> sizes(nodes.size(), 1);
  for (std::size_t node = nodes.size(); --node != 0;) sizes[nodes[node].caller] += sizes[node];
  std::vector<std::uint32_t> positions(nodes.size());
  std::vector<std::uint32_t> taken(nodes.size(), 1);
  std::vector<std::uint32_t> depths(nodes.size());
  std::vector<std::uint32_t> labels(nodes.size());
  for (std::size_t node = 1; node < nodes.size(); ++node) {
    const auto [parent, label] = nodes[node];
    const std::uint32_t position = positions[node] = positions[parent] + taken[parent];
    taken[parent] += sizes[node];
    depths[position] = depths[positions[parent]] + 1;
    labels[position] = label;
  }
  for (const std::uint32_t depth : depths) append_number(bytes, depth);
  for (const std::uint32_t label : labels) append_number(bytes, label);
  return positions;
}

void sort_and_merge(std::vector<Track::Cell>& cells, std::span<const std::uint32_t> positions) {
  const auto key = [](const Track::Cell& cell) {
    return std::pair(pack(cell.slot, cell.node), cell.cause);
  };
  for (auto& cell : cells) cell.node = positions[cell.node];
  std::ranges::sort(cells, {}, key);
  std::size_t count = 0;
  for (const auto& cell : cells) {
    if (count != 0 && key(cells[count - 1]) == key(cell)) {
      cells[count - 1].weight += cell.weight;
    } else {
      cells[count++] = cell;
    }
  }
  cells.resize(count);
}

// Most numbers become 0 or 1, which compress to almost nothing: a slot is a step from the one
// before, so is a node within a slot, and a weight of one unit for each sample is 0.
void encode_cells(std::span<Track* const> tracks, std::uint64_t unit, std::string& bytes) {
  std::array<std::string, 4> columns;
  auto& [slots, nodes, counts, weights] = columns;
  for (const auto* track : tracks) {
    Track::Cell previous{};
    for (const auto& cell : track->cells) {
      const std::uint64_t units = cell.weight.period / unit;
      append_number(slots, cell.slot - previous.slot);
      append_number(nodes, cell.node - (cell.slot == previous.slot ? previous.node : 0));
      append_number(counts, cell.weight.samples);
      append_number(weights, units == cell.weight.samples ? 0 : units + 1);
      previous = cell;
    }
  }
  for (const auto& column : columns) bytes += column;
}

void encode_causes(std::span<Track* const> tracks, std::string& bytes) {
  for (const auto* track : tracks) {
    for (const auto& cell : track->cells) append_number(bytes, cell.cause);
  }
}

// JavaScript would round a kernel's address.
std::string hexadecimal(std::uint64_t address) { return fmt::format("{:x}", address); }

Json text_of(const SourceEntry& source) {
  auto instructions = Json::object();
  for (const auto& [address, text] : source.instructions) instructions[hexadecimal(address)] = text;
  return {{"lines", source.lines}, {"instructions", instructions}};
}

Json describe(const Listing& listing, std::size_t source) {
  auto lines = Json::array();
  for (const auto& [number, cost] : listing.lines) lines.push_back({number, cost.self, cost.total});
  auto instructions = Json::array();
  for (const auto& hot : listing.instructions)
    instructions.push_back({hot.line, hexadecimal(hot.address), hot.self});
  return {{"function", listing.function},
          {"withInlined", listing.with_inlined},
          {"source", source},
          {"lines", lines},
          {"instructions", instructions}};
}

Json describe(const RecordingEntry& recording) {
  auto notes = Json::array();
  for (const auto& note : recording.notes) {
    notes.push_back({{"title", note.title},
                     {"text", note.text},
                     {"fix", note.fix},
                     {"isMinor", note.is_minor}});
  }
  return {{"facts", recording.facts},
          {"start", recording.start},
          {"slotWidth", recording.slot_width},
          {"slotCount", recording.slot_count},
          {"notes", notes},
          {"processNames", recording.process_names}};
}

Json describe(const ThreadEntry& thread) {
  return {{"name", thread.name}, {"tid", thread.tid}, {"pid", thread.pid}};
}

// Source files need not be valid UTF-8.
std::string serialise(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json encode_series(Series& series, std::span<const std::uint32_t> positions, std::string& bytes) {
  constexpr auto states = std::to_array<std::string_view>({"running", "runnable", "blocked"});
  std::vector<Track*> tracks;
  tracks.reserve(series.tracks.size());
  for (auto& [thread, track] : series.tracks) tracks.push_back(&track);
  std::ranges::stable_sort(tracks, std::greater(), &Track::weight);

  Json description = {{"recording", series.recording},
                      {"event", series.event},
                      {"isTime", series.is_time},
                      {"baseline", series.baseline ? Json(*series.baseline) : Json()},
                      {"tracks", Json::array()},
                      {"causes", Json::array()},
                      {"listings", Json::array()}};
  std::uint64_t unit = 0;
  std::uint64_t weight = 0;
  std::size_t count = 0;
  for (auto* track : tracks) {
    for (const auto& cell : track->cells) unit = std::gcd(unit, cell.weight.period);
    weight += track->weight;
    description["tracks"].push_back({{"thread", describe(track->key.thread)},
                                     {"state", states.at(track->key.state)},
                                     {"weight", track->weight},
                                     {"begin", count},
                                     {"end", count + track->cells.size()}});
    count += track->cells.size();
  }
  description["weight"] = weight;
  description["unit"] = unit = std::max<std::uint64_t>(unit, 1);
  for (const auto& [listing, source] : series.listings) {
    description["listings"].push_back(describe(listing, source));
  }
  for (const auto& [reason, waker, node] : series.causes) {
    description["causes"].push_back({{"reason", reason},
                                     {"waker", waker ? describe(*waker) : Json()},
                                     {"wakerNode", positions[node]}});
  }
  encode_cells(tracks, unit, bytes);
  if (!series.causes.empty()) encode_causes(tracks, bytes);
  return description;
}

}  // namespace

Payload encode(const Host& host, Content content, bool embeds_source,
               const std::string& source_file) {
  Payload payload;
  const auto positions = encode_tree(content.stacks.nodes(), payload.numbers);
  Json page = {{"nodeCount", content.stacks.nodes().size()},
               {"series", Json::array()},
               {"overviews", Json::array()},
               {"sourceFile", source_file},
               {"sources", Json::array()}};
  for (const auto& each : content.recordings) page["recordings"].push_back(describe(each));
  for (const auto& [name, path] : content.files) {
    page["files"].push_back({{"name", name}, {"path", path}});
  }
  for (const auto& each : content.functions) {
    page["functions"].push_back({{"name", each.name}, {"file", each.file}, {"kind", each.kind}});
  }
  Json withheld;
  for (const auto& source : content.sources) {
    const bool is_withheld =
        !source.lines.empty() && (!embeds_source || source.secrecy != Secrecy::source);
    if (is_withheld) withheld.push_back({page["sources"].size(), text_of(source)});
    page["sources"].push_back({{"path", source.path},
                               {"problem", source.problem},
                               {"text", is_withheld ? Json() : text_of(source)}});
  }
  if (!withheld.is_null()) payload.private_source = serialise(withheld);
  std::vector<Track*> tracks;
  for (auto* list : {&content.series, &content.overviews}) {
    for (auto& series : *list) {
      for (auto& [thread, track] : series.tracks) tracks.push_back(&track);
    }
  }
  Threads(host).for_each(tracks.size(), [&](std::size_t index, std::uint32_t) {
    sort_and_merge(tracks[index]->cells, positions);
  });
  for (auto& series : content.series) {
    page["series"].push_back(encode_series(series, positions, payload.numbers));
  }
  for (auto& series : content.overviews)
    page["overviews"].push_back(encode_series(series, positions, payload.numbers));
  payload.description = serialise(page);
  return payload;
}

}  // namespace perfhost::html
