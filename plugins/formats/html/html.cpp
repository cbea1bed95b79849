// One page that works offline. Several recordings make a comparison with the first.
#include <perfhost/format.hpp>
#include <perfhost/options.hpp>

#include "content.hpp"
#include "document.hpp"

namespace perfhost::html {
namespace {

class HtmlFormat {
 public:
  static constexpr auto abilities = PERFHOST_FORMAT_MANY_RECORDINGS;

  explicit HtmlFormat(const Output& output) : output_(output) {
    if (const auto setting = output.host().setting("html.source-functions")) {
      listed_functions_ = setting->parse(parse_number<std::size_t>);
    }
  }

  void begin(const Profile& profile) { profile_ = *profile.get(); }
  void write(const Samples& samples) { grid_.add(samples); }
  void end() { content_.add(Profile(&profile_), std::exchange(grid_, {}), listed_functions_); }

  void finish() {
    if (content_.recordings.size() > 1) content_.compare();
    output_.write(make_document(encode(std::move(content_))));
  }

 private:
  Output output_;
  std::size_t listed_functions_ = 100;
  perfhost_profile profile_{};
  TimeGrid grid_;
  Content content_;
};

}  // namespace
}  // namespace perfhost::html

PERFHOST_PLUGIN(perfhost::format<perfhost::html::HtmlFormat>(
    "html", "A page with a flame graph, functions, source and a timeline", ".html,.htm"))
