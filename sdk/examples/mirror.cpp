// A store:  perfhost --plugin ./mirror.so agent --store mirror://first.db,second.db
// It writes each window to two other stores, and reads from the first, as while moving between
// them.
#include <perfhost/store.hpp>

namespace {

// A message never shows a location, which may hold a password.
perfhost::StoreAccess part_of(perfhost::StoreAccess access, bool is_first) {
  const auto both = access.location.substr(access.location.find("://") + 3);
  const auto comma = both.find(',');
  if (comma == std::string::npos) throw perfhost::UsageError("expected two stores and a comma");
  access.location = is_first ? both.substr(0, comma) : both.substr(comma + 1);
  return access;
}

class Both {
 public:
  explicit Both(const perfhost::StoreAccess& access)
      : first_(part_of(access, true)), second_(part_of(access, false)) {}

  void create(const perfhost::StoreLayout& layout) {
    first_.create(layout);
    second_.create(layout);
  }

  // After a failure the caller writes the window again, and each store counts it once.
  perfhost::WindowOutcome write(const perfhost::Window& window) {
    second_.write(window);
    return first_.write(window);
  }

  auto read(const perfhost::StoreSelection& selection) { return first_.read(selection); }
  auto list(const perfhost::StoreSelection& selection) { return first_.list(selection); }
  auto status() { return first_.status(); }

  void set_retention(std::uint32_t days) {
    first_.set_retention(days);
    second_.set_retention(days);
  }

  void prune() {
    first_.prune();
    second_.prune();
  }

 private:
  perfhost::Store first_;
  perfhost::Store second_;
};

}  // namespace

PERFHOST_PLUGIN(perfhost::store<Both>("mirror", "Two stores that hold the same"))
