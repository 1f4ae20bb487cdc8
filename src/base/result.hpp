// Expected failures travel as values. A message says what happened, to what, and what to do next.
#pragma once

#include <string>
#include <string_view>
#include <tl/expected.hpp>
#include <utility>

namespace palms {

enum class Errc {
  BadInput,     // the request is wrong, and repeating it cannot help
  NotFound,     // no such run or file
  Exists,       // a name, request id or file is taken
  Unsupported,  // not available on this system or in standalone mode
  Denied,
  NoSpace,
  BrokenPipe,
  Damaged,      // stored data cannot be read
  NewerFormat,  // the state folder belongs to a later version
  Internal,     // any other fault of PALMS or of the system
};

struct Error {
  Errc code = Errc::Internal;
  std::string message;
};

template <typename T = void>
using Result = tl::expected<T, Error>;

inline tl::unexpected<Error> fail(Errc code, std::string message) {
  return tl::unexpected(Error{code, std::move(message)});
}

inline tl::unexpected<Error> fail(Error error) {
  return tl::unexpected(std::move(error));
}

// The `code` of an error in JSON, such as "bad_input".
std::string_view name_of(Errc code);

}  // namespace palms

// Returns the error of a failed Result from the enclosing function.
#define PALMS_TRY(expression)                                                     \
  do {                                                                            \
    if (auto&& tried = (expression); !tried) return ::palms::fail(tried.error()); \
  } while (false)
