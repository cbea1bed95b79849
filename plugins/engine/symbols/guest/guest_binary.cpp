#include "engine/symbols/guest/guest_binary.hpp"

namespace perfhost::symbols {

std::optional<Function> GuestKernelBinary::function_at(std::uint64_t address) {
  const auto& list = symbols_->list();
  const std::uint64_t listed = list.address_of(recorded_.name);
  if (listed != 0 && recorded_.address != 0 && listed != recorded_.address)
    return find_function(list.kernel(), address, listed - recorded_.address);
  // Without a list of modules, their code counts as the kernel's.
  return list.function_in_any(address);
}

std::string GuestKernelBinary::problem() const {
  if (symbols_->path().empty()) return "give --guestkallsyms, --guestvmlinux or --guestmount";
  if (symbols_->list().has_kernel()) return {};
  return symbols_->path() + " shows no addresses: it must be read as the guest's root";
}

Search GuestKernelBinary::search() const {
  if (symbols_->path().empty()) return {};
  return problem().empty() ? Search{.used = {symbols_->path()}}
                           : Search{.tried = {symbols_->path()}};
}

std::optional<Function> GuestModuleBinary::function_at(std::uint64_t offset) {
  const auto* table = symbols_->list().module(module_.name);
  if (table == nullptr) return std::nullopt;
  const std::uint64_t listed = symbols_->list().module_start(module_.name);
  const bool has_moved = listed - module_.start >= module_.size;
  return find_function(*table, offset, has_moved ? listed : module_.start);
}

}  // namespace perfhost::symbols
