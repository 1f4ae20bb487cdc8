#include "os/windows_commands.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.hpp"
#include "os/windows_paths.hpp"

namespace palms::os::windows {
namespace {

constexpr std::size_t longest_line = 32766;
constexpr std::size_t longest_cmd_line = 8191;
constexpr std::string_view usual_pathext = ".COM;.EXE;.BAT;.CMD";
// chcp would swallow the script's input. `type` clears the error level that a failed chcp leaves.
constexpr std::string_view cmd_prologue = "chcp 65001 <nul >nul 2>&1 & type nul & ";

// On the script's first line, so that its line numbers hold. A restricted language mode forbids
// the call of a constructor.
constexpr std::string_view powershell_prologue =
    "$ProgressPreference = 'SilentlyContinue'; try { $OutputEncoding = [Console]::OutputEncoding = "
    "[Text.UTF8Encoding]::new($false) } catch {}; ";
// npm installs each tool as a .ps1 file beside a .cmd file. PowerShell prefers the first even where
// its execution policy then refuses it, as the default one does.
constexpr std::string_view powershell_lookup =
    "try { $ExecutionContext.InvokeCommand.PostCommandLookupAction = { $found = $args[1]; if "
    "($found.Command.CommandType -eq 'ExternalScript' -and $args[0] -notlike '*.ps1') { $batch = "
    "[IO.Path]::ChangeExtension($found.Command.Path, 'cmd'); if ([IO.File]::Exists($batch) -and "
    "[string](Get-ExecutionPolicy) -in 'Restricted', 'AllSigned') { $found.Command = "
    "$ExecutionContext.InvokeCommand.GetCommand($batch, 'Application') } } } } catch {}; ";
// By itself PowerShell turns every failure into code 1. The blank line ends a continued line. In
// version 5.1, a program that exits 0 also clears $? if it has written to a redirected stderr.
constexpr std::string_view powershell_epilogue =
    "\n\nif (-not $?) { if ($LASTEXITCODE) { exit $LASTEXITCODE }; if ($LASTEXITCODE -eq 0 -and "
    "$Error.Count -and $Error[0].FullyQualifiedErrorId -like 'NativeCommandError*') { exit 0 }; "
    "exit 1 }";

constexpr std::pair<std::uint32_t, std::string_view> known_exceptions[] = {
    {0x40000015, "STATUS_FATAL_APP_EXIT"},
    {0x80000001, "STATUS_GUARD_PAGE_VIOLATION"},
    {0x80000002, "STATUS_DATATYPE_MISALIGNMENT"},
    {0x80000003, "STATUS_BREAKPOINT"},
    {0xC0000005, "STATUS_ACCESS_VIOLATION"},
    {0xC0000006, "STATUS_IN_PAGE_ERROR"},
    {0xC0000008, "STATUS_INVALID_HANDLE"},
    {0xC0000017, "STATUS_NO_MEMORY"},
    {0xC000001D, "STATUS_ILLEGAL_INSTRUCTION"},
    {0xC0000025, "STATUS_NONCONTINUABLE_EXCEPTION"},
    {0xC000007B, "STATUS_INVALID_IMAGE_FORMAT"},
    {0xC000008C, "STATUS_ARRAY_BOUNDS_EXCEEDED"},
    {0xC000008E, "STATUS_FLOAT_DIVIDE_BY_ZERO"},
    {0xC0000090, "STATUS_FLOAT_INVALID_OPERATION"},
    {0xC0000091, "STATUS_FLOAT_OVERFLOW"},
    {0xC0000094, "STATUS_INTEGER_DIVIDE_BY_ZERO"},
    {0xC0000095, "STATUS_INTEGER_OVERFLOW"},
    {0xC0000096, "STATUS_PRIVILEGED_INSTRUCTION"},
    {0xC00000FD, "STATUS_STACK_OVERFLOW"},
    {0xC0000135, "STATUS_DLL_NOT_FOUND"},
    {0xC0000139, "STATUS_ENTRYPOINT_NOT_FOUND"},
    {0xC0000142, "STATUS_DLL_INIT_FAILED"},
    {0xC0000374, "STATUS_HEAP_CORRUPTION"},
    {0xC0000409, "STATUS_STACK_BUFFER_OVERRUN"},
    {0xC0000417, "STATUS_INVALID_CRUNTIME_PARAMETER"},
    {0xC0000420, "STATUS_ASSERTION_FAILURE"},
    {0xC0000602, "STATUS_FAIL_FAST_EXCEPTION"},
    {0xE0434352, "an unhandled .NET exception"},
    {0xE06D7363, "an unhandled C++ exception"}};

// Backslashes are special only before a quote, the closing one included.
std::string in_runtime_quotes(std::string_view word) {
  std::string quoted = "\"";
  std::size_t backslashes = 0;
  for (const char letter : word) {
    if (letter == '"') quoted.append(backslashes + 1, '\\');
    backslashes = letter == '\\' ? backslashes + 1 : 0;
    quoted += letter;
  }
  return quoted.append(backslashes, '\\').append("\"");
}

// The runtimes of MinGW and Cygwin expand wildcards, braces and single quotes in a bare word.
// cmd does not, and its own commands would keep the quotes.
std::string runtime_word(std::string_view word, bool for_cmd) {
  const std::string_view special = for_cmd ? " \t\r\n\v\"" : " \t\r\n\v\"'*?[{";
  const bool bare = !word.empty() && word.find_first_of(special) == std::string::npos;
  return bare ? std::string(word) : in_runtime_quotes(word);
}

// As both PowerShell and bash read it. In the first place of a line, PowerShell takes a word that
// opens with a quote for a text, so the first letter stays bare. It also takes the four typographic
// single quotes for the plain one.
std::string in_shared_quotes(std::string_view word) {
  static constexpr std::array<std::string_view, 5> quotes{"'", "‘", "’", "‚", "‛"};
  if (needs_no_quotes(word)) return std::string(word);
  const std::size_t bare = needs_no_quotes(word.substr(0, 1)) ? 1 : 0;
  auto quoted = std::string(word.substr(0, bare)) + "'";
  for (word.remove_prefix(bare); !word.empty();) {
    std::string_view quote;
    for (const auto each : quotes) {
      if (word.starts_with(each)) quote = each;
    }
    quoted += quote.empty() ? std::string(1, word.front()) : fmt::format(R"('"{}"')", quote);
    word.remove_prefix(std::max<std::size_t>(quote.size(), 1));
  }
  return quoted + "'";
}

Result<std::string> within_limit(std::string line, std::size_t limit, std::string_view whose) {
  std::size_t units = 0;  // of UTF-16
  for (const unsigned char byte : line) {
    if ((byte & 0xC0) != 0x80) units += byte >= 0xF0 ? 2 : 1;
  }
  if (units <= limit) return line;
  return fail(Errc::BadInput,
              fmt::format("its command line has {} characters, and {} allows {}; put the long text "
                          "in a file, or pass it as stdin",
                          units, whose, limit));
}

// cmd knows no escaped quote. It takes the outer quotes off what follows /c, and runs the rest.
bool ends_in_script(std::span<const std::string> arguments) {
  return arguments.end() - std::ranges::find(arguments, "/c", lower_ascii) == 2;
}

bool can_be_started(const std::string& extension) {
  return extension == ".exe" || extension == ".com" || extension == ".cmd" || extension == ".bat";
}

// True only when that is certain. The forms whose end is hard to find are left to PowerShell.
bool has_chain_operator(std::string_view script) {
  for (const auto* form : {"@'", "@\"", "<#", "--%", "‘", "’", "‚", "‛", "“", "”", "„"}) {
    if (script.find(form) != std::string_view::npos) return false;
  }
  char closer = 0;
  for (; !script.empty(); script.remove_prefix(1)) {
    const char letter = script.front();
    if (letter == '`' && script.size() > 1 && (closer == 0 || closer == '"')) {
      script.remove_prefix(1);
    } else if (closer != 0) {
      if (closer == '"' && script.starts_with("$(")) return false;
      if (letter == closer) closer = 0;
    } else if (script.starts_with("&&") || script.starts_with("||")) {
      return true;
    } else if (letter == '\'' || letter == '"' || letter == '#') {
      closer = letter == '#' ? '\n' : letter;
    }
  }
  return false;
}

}  // namespace

Result<> check_powershell_script(std::string_view shell, std::string_view argument) {
  if (lower_ascii(file_name_of(shell)) != "powershell.exe" ||
      !argument.starts_with(powershell_prologue) || !has_chain_operator(argument)) {
    return {};
  }
  return fail(Errc::BadInput,
              "Windows PowerShell 5.1 has no && or ||, so nothing was run; write `a; if ($?) { b "
              "}`, set shell to cmd or bash, or install PowerShell 7");
}

Result<std::string> command_line(std::span<const std::string> arguments) {
  const bool for_cmd = dialect_of(arguments.front()) == Dialect::Cmd;
  std::string line;
  for (const auto& word : arguments.first(arguments.size() - 1))
    line += runtime_word(word, for_cmd) + " ";
  if (!for_cmd || !ends_in_script(arguments)) {
    return within_limit(line + runtime_word(arguments.back(), for_cmd), longest_line, "Windows");
  }
  const auto script = trim(arguments.back());
  if (script.find_first_of("\r\n") != std::string::npos) {
    return fail(Errc::BadInput,
                "cmd would run only the first line of this script; join the lines with &&, or "
                "put them in a .cmd file");
  }
  return within_limit(fmt::format("{}\"{}\"", line, script), longest_cmd_line, "cmd");
}

Result<> check_cmd_folder(std::string_view folder) {
  if (!plain_path(folder).starts_with("//")) return {};
  return fail(Errc::BadInput,
              fmt::format("cmd cannot work in the network folder {} (cwd), and would use the "
                          "Windows folder instead; give the share a drive letter",
                          one_line(folder, 300)));
}

bool is_batch_file(std::string_view path) {
  const auto extension = extension_of(path);
  return extension == ".cmd" || extension == ".bat";
}

// Inside quotes cmd leaves & | < > ^ ( ) alone. A quote would end that, nothing escapes a percent
// sign, and a line break ends the command.
Result<std::string> batch_line(std::string_view path, std::span<const std::string> arguments) {
  std::vector<std::string> words{std::string(path)};
  std::ranges::replace(words.front(), '/', '\\');
  words.insert(words.end(), arguments.begin(), arguments.end());
  std::string line;
  for (const auto& word : words) {
    if (word.find_first_of("\"%\r\n") != std::string::npos) {
      return fail(Errc::BadInput,
                  fmt::format("{} is a batch file, and cmd cannot safely pass a quote, a percent "
                              "sign or a line break as in {}; run the program that it wraps, or "
                              "pass the text in env or stdin",
                              file_name_of(path), one_line(word, 80)));
    }
    const bool bare = !line.empty() && needs_no_quotes(word);
    line.append(line.empty() ? "" : " ").append(bare ? word : in_runtime_quotes(word));
  }
  return within_limit(fmt::format("cmd.exe /d /e:on /v:off /s /c \"{}\"", line), longest_cmd_line,
                      "cmd");
}

std::vector<std::string> program_names(const std::string& name, std::string_view pathext) {
  if (can_be_started(extension_of(name))) return {name};
  std::vector<std::string> names;
  for (const auto listed : split(pathext.empty() ? usual_pathext : pathext, ';')) {
    const auto extension = lower_ascii(trim(listed));
    if (can_be_started(extension)) names.push_back(name + extension);
  }
  return names;
}

Dialect dialect_of(std::string_view shell) {
  auto name = lower_ascii(file_name_of(shell));
  if (name.ends_with(".exe")) name.resize(name.size() - 4);
  if (name == "cmd") return Dialect::Cmd;
  return name == "powershell" || name.starts_with("pwsh") ? Dialect::PowerShell : Dialect::Posix;
}

std::vector<std::string> script_arguments(const std::string& shell, bool login,
                                          const std::string& script, bool interactive) {
  std::vector<std::string> words{shell};
  switch (dialect_of(shell)) {
    case Dialect::PowerShell:
      // With -EncodedCommand, Windows PowerShell would write its errors as CLIXML.
      words.emplace_back("-NoLogo");
      if (!login) words.emplace_back("-NoProfile");
      if (!interactive) words.emplace_back("-NonInteractive");
      words.insert(words.end(),
                   {"-Command", fmt::format("{}{}{}{}", powershell_prologue, powershell_lookup,
                                            script, powershell_epilogue)});
      break;
    case Dialect::Cmd:
      if (!login) words.emplace_back("/d");
      words.insert(words.end(), {"/s", "/c", std::string(cmd_prologue).append(trim(script))});
      break;
    case Dialect::Posix:
      if (login) words.emplace_back("-l");
      // A shell would take a leading dash for an option.
      words.insert(words.end(), {"-c", " " + script});
      break;
  }
  return words;
}

bool needs_no_quotes(std::string_view word) {
  return !word.empty() && std::ranges::all_of(word, [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') ||
           std::string_view("-_./:~+").find(letter) != std::string_view::npos;
  });
}

std::string hook_line(const std::string& program, std::span<const std::string> arguments) {
  auto line = in_shared_quotes(program);
  for (const auto& word : arguments) line.append(" ").append(in_shared_quotes(word));
  return line;
}

std::string_view exception_name(std::uint32_t code) {
  for (const auto& [known, name] : known_exceptions) {
    if (known == code) return name;
  }
  // The system's own error statuses. Small negative codes and HRESULTs lie outside of them.
  return code >> 16 == 0xC000 ? "a Windows exception" : "";
}

}  // namespace palms::os::windows
