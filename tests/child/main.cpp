#include <cstdio>
#include <exception>

#include "steps.hpp"
#include "system.hpp"

int main(int argc, char** argv) {
  constexpr int broken_test = 99;
  try {
    palms::child::forbid_core_files();
    palms::child::run_steps({argv, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "test child: %s\n", error.what());
    return broken_test;
  }
}
