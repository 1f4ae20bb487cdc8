// For use inside os/.
#pragma once

#include <uv.h>

#include <stdexcept>

namespace palms::os {

// Closes `owner->uv` and frees `owner` once the loop is done with it, so that a callback which
// `owner` holds stays alive while it destroys its wrapper.
template <typename Owner>
void close_and_free(Owner* owner) {
  owner->uv.data = owner;
  uv_close(reinterpret_cast<uv_handle_t*>(&owner->uv),
           [](uv_handle_t* handle) { delete static_cast<Owner*>(handle->data); });
}

// For calls that fail only when the process is out of descriptors or memory.
inline void require(int code) {
  if (code < 0) throw std::runtime_error(uv_strerror(code));
}

}  // namespace palms::os
