#include "os/random.hpp"

#include <uv.h>

#include <stdexcept>
#include <string_view>

namespace palms::os {

std::string random_name(std::size_t length) {
  constexpr std::string_view alphabet = "0123456789abcdefghjkmnpqrstvwxyz";
  std::string name(length, '\0');
  if (uv_random(nullptr, nullptr, name.data(), name.size(), 0, nullptr) != 0) {
    throw std::runtime_error("the system gives no random bytes");
  }
  for (char& letter : name) letter = alphabet[static_cast<unsigned char>(letter) % alphabet.size()];
  return name;
}

}  // namespace palms::os
