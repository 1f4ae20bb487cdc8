#include "os/helper.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "os/system.hpp"

namespace palms::os {
namespace {

TEST(Helper, OtherThreadsNeverSeeItsEnvironment) {
  std::atomic<bool> done = false;
  bool seen = false;
  std::thread reader([&] {
    while (!done && !seen) seen = !variable("ONLY_FOR_THE_HELPER").empty();
  });
  for (int round = 0; round < 20; ++round) {
    const auto result = run_helper({"sh", "-c", "echo $ONLY_FOR_THE_HELPER"},
                                   {{"ONLY_FOR_THE_HELPER", "yes"}}, "/", {});
    EXPECT_EQ(result.value_or(HelperResult()).output, "yes\n");
  }
  done = true;
  reader.join();
  EXPECT_FALSE(seen);
}

}  // namespace
}  // namespace palms::os
