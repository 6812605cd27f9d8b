#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/backend.hpp"

namespace hydro {

// One backend. `list` throws `unavailable`, with the cause and the cure, where it has no devices.
struct Runtime {
  std::string name;
  std::function<std::vector<Device>()> list;
};

// What the user asked for. Any part may be empty.
struct DeviceRequest {
  std::string backend;
  std::string device;              // an index within the backend, or part of a name
  std::optional<DeviceType> type;  // from -u, which means OpenCL
};

struct DeviceChoice {
  Device device;
  std::string reason;
};

// Chooses for the rank that is number `place` of those on its node with the same request. Where several
// devices suit, the ranks take them in turn. A request is never met by something else: it throws
// `unavailable`.
DeviceChoice getDevice(const std::vector<Runtime>& runtimes, const DeviceRequest& request, int place);

}  // namespace hydro
