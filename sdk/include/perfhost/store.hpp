// The C++ side of store.h. A command opens a perfhost::Store. A store is a class with these
// members:
//
//   explicit MyStore(const perfhost::StoreAccess&);    // It may keep the reference.
//   void create(const perfhost::StoreLayout&);
//   perfhost::WindowOutcome write(const perfhost::Window&);
//   perfhost::StoredProfile read(const perfhost::StoreSelection&);
//   std::vector<perfhost::SeriesSummary> list(const perfhost::StoreSelection&);
//   perfhost::StoreStatus status();
//   void set_retention(std::uint32_t days);
//   void prune();
#pragma once

#include <perfhost/store.h>

#include <chrono>
#include <perfhost/detail/stored_structs.hpp>
#include <perfhost/host.hpp>
#include <perfhost/stored_profile.hpp>

namespace perfhost {

struct StoreAccess {
  Host host;
  std::string location;
  std::chrono::milliseconds timeout = {};  // 0 leaves it to the store.
  std::function<bool()> is_cancelled = [] { return false; };
};

// What comes before "://", or nothing for a path.
inline std::string_view scheme_of(std::string_view location) {
  const std::size_t end = location.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789+-");
  return end != std::string_view::npos && location.substr(end).starts_with("://")
             ? location.substr(0, end)
             : std::string_view();
}

class Store {
 public:
  explicit Store(StoreAccess access)
      : access_(std::move(access)),
        provider_(access_.host.load<perfhost_store>(PERFHOST_STORE_1, provider_name())) {
    flat_.timeout_ms = static_cast<std::uint32_t>(access_.timeout.count());
    flat_.location = access_.location.c_str();
    flat_.host = access_.host.get();
    flat_.self = &access_;
    flat_.is_cancelled = [](void* self) {
      return static_cast<StoreAccess*>(self)->is_cancelled() ? 1U : 0U;
    };
    provider_.call(&perfhost_store::open, &flat_, &state_);
  }
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;
  ~Store() {
    if (provider_.table.close != nullptr) provider_.table.close(state_);
  }

  void create(const StoreLayout& layout = {}) {
    const auto nodes = detail::borrowed(layout.nodes);
    const perfhost_store_layout flat{sizeof(flat), detail::count_of(nodes), nodes.data(),
                                     borrow(layout.cluster)};
    provider_.call(&perfhost_store::create, state_, &flat);
  }

  WindowOutcome write(const Window& window) {
    std::uint32_t outcome = 0;
    detail::lend(window.profile, [&](const perfhost_stored_profile* profile) {
      const perfhost_window flat{sizeof(flat), window.id, window.start, window.end, profile};
      provider_.call(&perfhost_store::write, state_, &flat, &outcome);
    });
    return static_cast<WindowOutcome>(outcome);
  }

  StoredProfile read(const StoreSelection& selection) {
    StoredProfile answer;
    const auto keep = [](void* kept, const perfhost_stored_profile* profile) {
      return guarded([&] { *static_cast<StoredProfile*>(kept) = detail::owned(profile); });
    };
    detail::lend(selection, [&](const perfhost_selection* flat) {
      provider_.call(&perfhost_store::read, state_, flat, &answer, keep);
    });
    return answer;
  }

  std::vector<SeriesSummary> list(const StoreSelection& selection) {
    std::vector<SeriesSummary> all;
    const auto keep = [](void* kept, const perfhost_series_summary* foreign) {
      const auto each = received(foreign);
      return guarded([&] {
        static_cast<std::vector<SeriesSummary>*>(kept)->push_back(
            {detail::owned(each.series), each.start, each.end, each.windows, each.samples,
             each.period, each.sums});
      });
    };
    detail::lend(selection, [&](const perfhost_selection* flat) {
      provider_.call(&perfhost_store::list, state_, flat, &all, keep);
    });
    return all;
  }

  StoreStatus status() {
    auto flat = sized<perfhost_store_status>();
    provider_.call(&perfhost_store::status, state_, &flat);
    return {flat.retention_days, flat.bytes};
  }

  void set_retention(std::uint32_t days) {
    provider_.call(&perfhost_store::set_retention, state_, days);
  }

  void prune() { provider_.call(&perfhost_store::prune, state_); }

 private:
  std::string provider_name() const {
    const auto scheme = scheme_of(access_.location);
    return std::string(scheme.empty() ? "sqlite" : scheme);
  }

  StoreAccess access_;
  Loaded<perfhost_store> provider_;
  perfhost_store_access flat_ = sized<perfhost_store_access>();
  void* state_ = nullptr;
};

namespace detail {

template <typename Provided>
struct StoreState {
  explicit StoreState(const perfhost_store_access& flat)
      : access{Host(flat.host), flat.location, std::chrono::milliseconds(flat.timeout_ms),
               [flat] {
                 return flat.is_cancelled != nullptr && flat.is_cancelled(flat.self) != 0;
               }},
        store(access) {}
  static Provided& at(void* state) { return static_cast<StoreState*>(state)->store; }

  const StoreAccess access;
  Provided store;
};

}  // namespace detail

template <typename Provided>
constexpr Provider<perfhost_store> store(std::string_view scheme, std::string_view summary) {
  using State = detail::StoreState<Provided>;
  auto table = sized<perfhost_store>();
  table.open = [](const perfhost_store_access* access, void** state) {
    return guarded([&] { *state = new State(received(access)); });
  };
  table.close = [](void* state) { delete static_cast<State*>(state); };
  table.create = [](void* state, const perfhost_store_layout* foreign) {
    const auto layout = received(foreign);
    return guarded([&] {
      State::at(state).create(
          {detail::owned(layout.cluster), detail::owned(layout.nodes, layout.node_count)});
    });
  };
  table.write = [](void* state, const perfhost_window* foreign, std::uint32_t* outcome) {
    const auto window = received(foreign);
    return guarded([&] {
      *outcome = static_cast<std::uint32_t>(State::at(state).write(
          {window.id, window.start, window.end, detail::owned(window.profile)}));
    });
  };
  table.read = [](void* state, const perfhost_selection* selection, void* visitor,
                  perfhost_status (*visit)(void*, const perfhost_stored_profile*)) {
    return guarded([&] {
      detail::lend(State::at(state).read(detail::owned(selection)),
                   [&](const auto* answer) { check(visit(visitor, answer)); });
    });
  };
  table.list = [](void* state, const perfhost_selection* selection, void* visitor,
                  perfhost_status (*visit)(void*, const perfhost_series_summary*)) {
    return guarded([&] {
      for (const auto& each : State::at(state).list(detail::owned(selection)))
        detail::lend(each, [&](const auto* flat) { check(visit(visitor, flat)); });
    });
  };
  table.status = [](void* state, perfhost_store_status* status) {
    return guarded([&] {
      const StoreStatus own = State::at(state).status();
      const perfhost_store_status flat{sizeof(flat), own.retention_days, own.bytes};
      perfhost_copy_struct(status, &flat);
    });
  };
  table.set_retention = [](void* state, std::uint32_t days) {
    return guarded([&] { State::at(state).set_retention(days); });
  };
  table.prune = [](void* state) { return guarded([&] { State::at(state).prune(); }); };
  return {PERFHOST_STORE_1, scheme, summary, table};
}

}  // namespace perfhost
