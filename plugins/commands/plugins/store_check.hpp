#pragma once

#include <perfhost/store.h>

#include <perfhost/host.hpp>

namespace perfhost::plugins {

// Throws what is wrong with it. It is only opened: any other call may reach a server.
void check_store(const Host& host, const std::string& name, const perfhost_store& store);

}  // namespace perfhost::plugins
