#include <cstdio>
#include <exception>

#include "steps.hpp"
#include "system.hpp"

int main(int argc, char** argv) {
  constexpr int broken_test = 99;
  try {
    palms::child::run_steps(palms::child::start(argc, argv));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "test child: %s\n", error.what());
    return broken_test;
  }
}
