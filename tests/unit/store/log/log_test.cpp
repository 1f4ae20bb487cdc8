#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <atomic>
#include <cstdint>
#include <optional>
#include <random>
#include <string>
#include <thread>

#include "os/fs.hpp"
#include "os/path.hpp"
#include "output/digest.hpp"
#include "output/streams.hpp"
#include "store/log/lines.hpp"
#include "store/log/reader.hpp"
#include "store/log/writer.hpp"

namespace palms::store {
namespace {

using output::testing::numbers;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

struct LogFolder {
  LogFolder() { EXPECT_TRUE(os::make_folder(path)); }
  ~LogFolder() { (void)os::remove_tree(path); }

  std::uint64_t disk_bytes() const {
    std::uint64_t sum = 0;
    const auto names = os::names_in(path).value();
    for (const auto& name : names) sum += os::info_of(os::join(path, name))->size;
    return sum;
  }

  // How many bytes can be read, or nothing when one of them is not what `written` has there.
  std::optional<std::uint64_t> true_bytes(std::string_view written) const {
    std::uint64_t count = 0;
    bool same = true;
    const auto read =
        LogReader::open(path).value().read(0, [&](std::uint64_t offset, std::string_view bytes) {
          count += bytes.size();
          return same = written.substr(offset).starts_with(bytes);
        });
    return read && same ? std::optional(count) : std::nullopt;
  }

  std::string lines(LineFilter filter = {}, bool ended = true) const {
    std::string text;
    LogLines reader(std::move(filter), [&](const LogLine& line) {
      const char* mark = line.kind == LogLine::Kind::Gap    ? " gap"
                         : line.kind == LogLine::Kind::Open ? " open:"
                                                            : ":";
      text.append(std::to_string(line.number)).append(mark).append(line.text).push_back('\n');
      return true;
    });
    EXPECT_TRUE(reader.read(LogReader::open(path).value()));
    reader.finish(ended);
    return text;
  }

  const std::string path =
      ::testing::TempDir() + "palms-log-" + std::to_string(std::random_device()());
};

TEST(Log, UpToTheCapTheFileIsTheOutput) {
  const LogFolder folder;
  const auto bytes = numbers(1, 1000);
  LogWriter log(folder.path, bytes.size());
  EXPECT_EQ(os::read_file(log_path(folder.path), 1 << 20).value(), "");
  log.append(bytes);
  log.finish();
  EXPECT_EQ(log.dropped_bytes(), 0);
  EXPECT_EQ(os::read_file(log_path(folder.path), 1 << 20).value(), bytes);
}

TEST(Log, PastTheCapTheFinishedFileHasTheStartAMarkAndTheEnd) {
  for (const int last : {2000, 50000}) {
    const LogFolder folder;
    LogWriter log(folder.path, 8192);
    log.append(numbers(1, last));
    log.finish();
    const auto file = os::read_file(log_path(folder.path), 8192).value();
    EXPECT_THAT(file, StartsWith(numbers(1, 500)));
    EXPECT_THAT(file,
                HasSubstr("\n[palms: " + std::to_string(log.dropped_bytes()) + " bytes dropped"));
    EXPECT_THAT(file, EndsWith(numbers(last - 500, last)));
  }
}

TEST(Log, LinesKeepTheirTrueNumbersInEveryEncoding) {
  for (const auto encoding :
       {output::Encoding::Utf8, output::Encoding::Utf16Little, output::Encoding::Utf16Big}) {
    const LogFolder folder;
    LogWriter log(folder.path, 8192);
    const auto bytes = output::encode("\uFEFF\u0A0A" + numbers(1, 9000), encoding);
    for (const auto chunk : output::testing::cut(bytes, {333})) log.append(chunk);
    for (int round = 0; round < 2; ++round) {
      EXPECT_EQ(folder.lines({2, 3}), "2:2\n3:3\n");
      EXPECT_EQ(folder.lines({8999}), "8999:8999\n9000:9000\n");
      EXPECT_EQ(line_bound_of(LogReader::open(folder.path).value()).value(), 9001);
      EXPECT_THAT(folder.lines({4000, 4001}), EndsWith(" gap\n"));
      EXPECT_THAT(folder.lines({.pattern = output::Pattern::compile("^(177|8888)$").value()}),
                  ::testing::MatchesRegex("177:177\n[0-9]+ gap\n8888:8888\n"));
      if (round == 0) log.finish();
    }
  }
}

TEST(Log, ALineThatTheCapCutIsMarkedOnBothSides) {
  const LogFolder folder;
  LogWriter log(folder.path, 1024);
  log.append("a\n" + std::string(9000, 'x') + "\nb");
  EXPECT_THAT(folder.lines({}, false),
              ::testing::MatchesRegex("1:a\n2:x+…\n2 gap\n2:…x+\n3 open:b\n"));
}

TEST(Log, AFolderThatCannotBeWrittenCostsOnlyTheBytes) {
  const LogFolder folder;
  LogWriter log(folder.path + "/absent", 1 << 20);
  log.append(numbers(1, 50000));
  log.finish();
  EXPECT_GT(log.bytes(), 0);
  EXPECT_EQ(log.dropped_bytes(), log.bytes());
  EXPECT_THAT(log.fault(), HasSubstr("absent"));
}

TEST(Log, AReaderNeverSeesAWrongByteWhileTheWriterRuns) {
  const auto bytes = numbers(1, 100000);
  for (int round = 0; round < 10; ++round) {
    const LogFolder folder;
    std::atomic<bool> done = false;
    std::thread writer([&] {
      LogWriter log(folder.path, 200000);
      for (const auto chunk : output::testing::cut(bytes, {3001})) log.append(chunk);
      log.finish();
      done = true;
    });
    while (!done) EXPECT_TRUE(folder.true_bytes(bytes));
    writer.join();
  }
}

RC_GTEST_PROP(Log, StaysUnderItsCapAndIsWholeAtEveryMoment, ()) {
  const auto bytes = *rc::gen::scale(0.4, output::testing::any_output());
  const auto cap = *rc::gen::element<std::uint64_t>(0, 1, 9, 100, 961, 1024, 5001, 65536);
  const LogFolder folder;
  LogWriter log(folder.path, cap);
  const auto check = [&] {
    RC_ASSERT(folder.disk_bytes() <= cap);
    RC_ASSERT(folder.true_bytes(bytes) == std::optional(log.bytes() - log.dropped_bytes()));
  };
  for (const auto chunk : output::testing::cut(bytes, {*rc::gen::inRange(1U, 3000U), 40001})) {
    log.append(chunk);
    check();
  }
  log.append("\nlast\n");
  log.finish();
  RC_ASSERT(folder.disk_bytes() <= cap);
  RC_ASSERT(log.fault().empty());
  output::Digest digest({});
  digest.feed(bytes + "\nlast\n");
  const bool utf8 = output::encoding_of(bytes + '\n') == output::Encoding::Utf8;
  if (cap >= 100 && utf8)
    RC_ASSERT(folder.lines().ends_with(std::to_string(digest.lines()) + ":last\n"));
}

}  // namespace
}  // namespace palms::store
