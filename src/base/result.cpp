#include "base/result.hpp"

namespace palms {

std::string_view name_of(Errc code) {
  switch (code) {
    case Errc::BadInput: return "bad_input";
    case Errc::NotFound: return "not_found";
    case Errc::Exists: return "conflict";
    case Errc::Unsupported: return "unsupported";
    case Errc::Denied: return "denied";
    case Errc::NoSpace: return "no_space";
    case Errc::Damaged: return "damaged";
    case Errc::NewerFormat: return "newer_format";
    case Errc::BrokenPipe:
    case Errc::Internal: break;
  }
  return "internal";
}

}  // namespace palms
