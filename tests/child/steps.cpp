// The steps:
//   print TEXT, eprint TEXT   a line on stdout or stderr
//   count N                   the lines 1 to N
//   env NAME, cwd             print NAME=VALUE or "NAME is unset"; print the working folder
//   cat                       copy stdin to stdout
//   exit CODE, crash, abort   end
//   hang                      wait to be ended, for two minutes at most
//   gate PATH                 wait until the test unlocks that file
//   pid PATH                  write this process's id there
//   ignore-stop               outlast the polite stop
//   exit-on-stop CODE         answer it by exiting with that code
//   spawn [ STEPS ]           start a child that does those steps
//   detach [ STEPS ]          the same, as an orphan that has left the session
//   append PATH TEXT          add a line to a file
//   load PATH                 keep a copy of a file
//   replace OLD NEW           change the copy
//   save PATH                 write the copy there in place
//   save-by-rename PATH       or through a temporary file
#include "steps.hpp"

#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <stdexcept>
#include <string_view>
#include <thread>
#include <utility>

#include "system.hpp"

namespace palms::child {
namespace {

struct Script {
  std::vector<std::string> argv;
  std::size_t position = 1;
  std::string copy;

  bool done() const { return position == argv.size(); }

  const std::string& word() {
    if (done()) throw std::runtime_error("the last step lacks an argument");
    return argv[position++];
  }

  int number() { return std::stoi(word()); }

  // The argv of a process that does the steps between the next brackets.
  std::vector<std::string> bracketed() {
    if (word() != "[") throw std::runtime_error("expected [");
    std::vector<std::string> inner{argv[0]};
    for (int depth = 1;;) {
      const auto& next = word();
      if (next == "[") ++depth;
      if (next == "]" && --depth == 0) return inner;
      inner.push_back(next);
    }
  }
};

std::string read_file(const std::string& path) {
  std::ifstream file(std::filesystem::path(path), std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

void write_file(const std::string& path, const std::string& bytes, std::ios::openmode mode) {
  std::ofstream file(std::filesystem::path(path), std::ios::binary | mode);
  if (!(file << bytes << std::flush)) throw std::runtime_error("cannot write " + path);
}

void write_by_rename(const std::string& path, const std::string& bytes) {
  const auto temporary = path + "." + own_pid();
  write_file(temporary, bytes, std::ios::trunc);
  std::filesystem::rename(temporary, path);
}

void print_count(Script& script) {
  for (int line = 1, last = script.number(); line <= last; ++line) std::cout << line << '\n';
}

void print_variable(Script& script) {
  const auto& name = script.word();
  const auto value = variable(name);
  std::cout << (value ? name + "=" + *value : name + " is unset") << '\n';
}

void copy_input(Script& /*script*/) {
  std::cin.tie(nullptr);
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << line << (std::cin.eof() ? "" : "\n");
    if (std::cin.rdbuf()->in_avail() <= 0) std::cout.flush();  // before it may wait
  }
}

void append_line(Script& script) {
  const auto& path = script.word();
  write_file(path, script.word() + "\n", std::ios::app);
}

void replace_in_copy(Script& script) {
  const auto& old_text = script.word();
  script.copy.replace(script.copy.find(old_text), old_text.size(), script.word());
}

const std::map<std::string_view, void (*)(Script&)> steps = {
    {"print", [](Script& s) { std::cout << s.word() << '\n'; }},
    {"eprint", [](Script& s) { std::cerr << s.word() + "\n"; }},
    {"count", print_count},
    {"env", print_variable},
    {"cwd", [](Script&) { std::cout << std::filesystem::current_path().string() << '\n'; }},
    {"cat", copy_input},
    {"exit", [](Script& s) { std::exit(s.number()); }},
    {"crash", [](Script&) { crash(); }},
    {"abort", [](Script&) { std::abort(); }},
    {"hang", [](Script&) { std::this_thread::sleep_for(std::chrono::minutes(2)); }},
    {"gate", [](Script& s) { pass_gate(s.word()); }},
    {"pid", [](Script& s) { write_by_rename(s.word(), own_pid() + "\n"); }},
    {"ignore-stop", [](Script&) { ignore_stop(); }},
    {"exit-on-stop", [](Script& s) { exit_on_stop(s.number()); }},
    {"spawn", [](Script& s) { spawn(s.bracketed(), Kinship::Child); }},
    {"detach", [](Script& s) { spawn(s.bracketed(), Kinship::Detached); }},
    {"append", append_line},
    {"load", [](Script& s) { s.copy = read_file(s.word()); }},
    {"replace", replace_in_copy},
    {"save", [](Script& s) { write_file(s.word(), s.copy, std::ios::trunc); }},
    {"save-by-rename", [](Script& s) { write_by_rename(s.word(), s.copy); }},
};

}  // namespace

void run_steps(std::vector<std::string> argv) {
  std::ios::sync_with_stdio(false);
  Script script{.argv = std::move(argv)};
  while (!script.done()) {
    const auto& name = script.word();
    const auto step = steps.find(name);
    if (step == steps.end()) throw std::runtime_error("unknown step " + name);
    step->second(script);
    if (!std::cout.flush()) throw std::runtime_error("cannot write to stdout");
  }
}

}  // namespace palms::child
