// One page that works offline. Several recordings make a comparison with the first.
#include <fmt/format.h>

#include <perfhost/format.hpp>
#include <perfhost/options.hpp>
#include <set>

#include "content.hpp"
#include "document.hpp"
#include "windows.hpp"

namespace perfhost::html {
namespace {

// Empty unless the page goes to a regular file, by its name or through standard output.
std::filesystem::path source_file_beside(std::string_view destination) {
  namespace fs = std::filesystem;
  std::error_code error;
  const bool is_named = !destination.empty() && !destination.starts_with("/dev/fd/");
  auto page = is_named ? fs::path(destination)
                       : fs::canonical(destination.empty() ? "/dev/stdout" : destination, error);
  if (error || fs::is_other(page, error)) return {};
  return page += ".source.css";
}

class HtmlFormat {
 public:
  static constexpr auto abilities = PERFHOST_FORMAT_MANY_RECORDINGS;

  explicit HtmlFormat(const Output& output) : output_(output) {
    if (const auto setting = output.host().setting("html.source-functions")) {
      listed_functions_ = setting->parse(parse_number<std::size_t>);
    }
    embeds_source_ = output.host().flag("embed-source", "html.embed-source");
  }

  void begin(const Profile& profile) {
    profile_ = *profile.get();
    const auto running_period = profile.fact("running-period");
    grid_ = TimeGrid(running_period.empty() ? 0 : parse_number<std::uint64_t>(running_period));
    windows_.reset();
    if (is_from_store(profile)) grid_ = windows_.emplace(output_.host(), profile).empty_grid();
  }
  void write(const Samples& samples) { grid_.add(samples); }
  TimeSlots time_slots() const {
    return {1000 * grid_.start(), grid_.takes_sums() ? 1000 * grid_.slot_width() : 0};
  }
  void end() {
    content_.add(output_.host(), Profile(&profile_), std::exchange(grid_, TimeGrid()),
                 listed_functions_, windows_ ? &*windows_ : nullptr);
  }

  void finish() {
    if (content_.recordings.size() > 1) content_.compare();
    if (embeds_source_) warn_of_withheld_source();
    const auto source_file = source_file_beside(output_.destination());
    const auto payload =
        encode(output_.host(), std::move(content_), embeds_source_, source_file.filename());
    output_.write(make_document(output_.host(), payload));
    if (!source_file.empty() && !payload.private_source.empty()) write_source(source_file, payload);
  }

 private:
  void warn_of_withheld_source() const {
    std::set<std::string_view> paths;
    for (const auto& source : content_.sources) {
      if (source.secrecy == Secrecy::private_source && !source.lines.empty())
        paths.insert(source.path);
    }
    if (paths.empty()) return;
    output_.host().warn(fmt::format(
        "the page lacks the text of {}{}: it takes only what anyone here may read, and what is "
        "under "
        "the current folder",
        *paths.begin(), paths.size() > 1 ? fmt::format(" and {} more", paths.size() - 1) : ""));
  }

  // The page is good without it.
  void write_source(const std::filesystem::path& path, const Payload& payload) const try {
    output_.host().write_file(path, make_source_file(output_.host(), payload), 0600,
                              PERFHOST_EARLIER_DISPLACED);
  } catch (const std::runtime_error& error) {
    output_.host().warn(fmt::format("the page will show no source text: {}", error.what()));
  }

  Output output_;
  std::size_t listed_functions_ = 100;
  bool embeds_source_ = false;
  perfhost_profile profile_{};
  TimeGrid grid_;
  std::optional<Windows> windows_;
  Content content_;
};

}  // namespace
}  // namespace perfhost::html

PERFHOST_PLUGIN(perfhost::option(PERFHOST_FORMAT_1, "embed-source", "",
                                 "Put source text in the page, not in a private file beside it"),
                perfhost::format<perfhost::html::HtmlFormat>(
                    "html", "A page with a flame graph, functions, source and a timeline",
                    ".html,.htm"))
