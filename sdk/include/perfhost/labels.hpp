// The C++ side of labels.h.
#pragma once

#include <perfhost/labels.h>

#include <functional>
#include <perfhost/host.hpp>
#include <perfhost/profile.hpp>

namespace perfhost {

inline bool is_from_store(const Profile& profile) { return !profile.fact("store").empty(); }

class StoreLabels {
 public:
  StoreLabels(const Host& host, const Profile& profile)
      : service_(host.load<perfhost_labels>(PERFHOST_LABELS_1, PERFHOST_LABELS_NAME).table),
        profile_(profile) {}

  std::vector<std::string> names() const {
    std::vector<std::string> all;
    check(service_.names(profile_.get(), &all, [](void* list, perfhost_string name) {
      return guarded([&] { static_cast<decltype(all)*>(list)->emplace_back(view(name)); });
    }));
    return all;
  }

  void keep_apart(const std::string& name) const {
    check(service_.keep_apart(profile_.get(), name.c_str()));
  }

  std::string_view value(std::uint32_t thread, const std::string& name) const {
    perfhost_string text{};
    check(service_.value(profile_.get(), thread, name.c_str(), &text));
    return view(text);
  }

  using Visit = std::function<void(const perfhost_timeline&)>;

  void timeline(const std::string& name, Visit visit) const {
    check(service_.timeline(
        profile_.get(), name.c_str(), &visit, [](void* visitor, const perfhost_timeline* foreign) {
          return guarded([&] { (*static_cast<Visit*>(visitor))(received(foreign)); });
        }));
  }

 private:
  perfhost_labels service_;
  Profile profile_;
};

}  // namespace perfhost
