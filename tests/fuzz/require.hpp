// Ends a fuzz target when a promise is broken, so that libFuzzer saves the input.
#pragma once

#include <cstdio>
#include <cstdlib>

inline void require(bool kept, const char* promise) {
  if (kept) return;
  std::fprintf(stderr, "broken promise: %s\n", promise);
  std::abort();
}
