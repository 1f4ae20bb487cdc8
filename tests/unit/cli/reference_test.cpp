// The reference pages say what the program does.
#include <gtest/gtest.h>

#include <set>
#include <string>

#include "base/text.hpp"
#include "cli/contract_flags.hpp"
#include "cli/verbs.hpp"
#include "os/fs.hpp"

namespace palms::cli {
namespace {

std::string reference_page(const std::string& name) {
  return os::read_file(PALMS_DOCS "/" + name, std::size_t{1} << 20).value();
}

// One column of the rows that start with a name in backquotes, under the heading "Fields".
std::set<std::string> field_table_column(std::size_t column) {
  const auto page = reference_page("contract.md");
  std::set<std::string> cells;
  bool inside = false;
  for (const auto line : split(page, '\n')) {
    if (line.starts_with("## ")) inside = line == "## Fields";
    if (!inside || !line.starts_with("| `")) continue;
    cells.emplace(split(split(line, '|').at(column + 1), '`').at(1));
  }
  return cells;
}

TEST(Reference, TheFieldTableHasExactlyTheContractsFields) {
  std::set<std::string> paths;
  for (const auto& field : task::contract_fields()) paths.emplace(field.path);
  EXPECT_EQ(field_table_column(0), paths);
}

TEST(Reference, TheFieldTableNamesEachFieldsFlag) {
  std::set<std::string> flags;
  for (const auto& field : task::contract_fields()) {
    const auto name = contract_flags({&field, 1}).at(1).name;
    flags.insert(name == "command" ? "--" : "--" + name);
  }
  EXPECT_EQ(field_table_column(1), flags);
}

TEST(Reference, EveryVerbIsOnTheCommandsPage) {
  const auto page = reference_page("commands.md");
  for (const auto& verb : all_verbs()) {
    EXPECT_TRUE(page.find("`palms " + std::string(verb.name)) != std::string::npos) << verb.name;
  }
}

}  // namespace
}  // namespace palms::cli
