#include "os/windows/create_process.hpp"

#include <algorithm>
#include <cstring>

#include "os/error.hpp"
#include "os/windows_commands.hpp"

namespace palms::os {
namespace {

constexpr std::size_t standard_streams = 3;

// Inheritable copies, which exist only for one start. Every start names the handles that it passes,
// so that another thread's child cannot get these.
class Inheritance {
 public:
  explicit Inheritance(std::vector<const File*> files) {
    const auto nothing = File::open("NUL", File::Mode::Update).value_or(File());
    files.resize(std::max(files.size(), standard_streams));
    for (const auto* file : files) {
      const bool given = file != nullptr && *file;
      const bool standard = copies_.size() < standard_streams;
      auto& copy = copies_.emplace_back();
      if (given || standard) copy = duplicate(handle_of(given ? *file : nothing), true);
      if (copy) listed_.push_back(copy.get());
    }
  }

  std::vector<HANDLE>& listed() { return listed_; }

  // The C runtime makes descriptors from a count, a flag byte for each, and then the handles.
  void describe(STARTUPINFOW& startup) {
    startup.hStdInput = copies_[0].get();
    startup.hStdOutput = copies_[1].get();
    startup.hStdError = copies_[2].get();
    if (copies_.size() == standard_streams) return;
    constexpr BYTE is_open = 0x01;
    append(static_cast<int>(copies_.size()));
    for (const auto& copy : copies_) append(copy ? is_open : BYTE{0});
    for (const auto& copy : copies_) append(copy ? copy.get() : INVALID_HANDLE_VALUE);
    startup.lpReserved2 = table_.data();
    startup.cbReserved2 = static_cast<WORD>(table_.size());
  }

 private:
  template <typename Value>
  void append(Value value) {
    table_.resize(table_.size() + sizeof value);
    std::memcpy(&table_[table_.size() - sizeof value], static_cast<const void*>(&value),
                sizeof value);
  }

  std::vector<KernelHandle> copies_;
  std::vector<HANDLE> listed_;
  std::vector<BYTE> table_;
};

// An Environment is in the order that Windows wants.
std::wstring environment_block(const Environment& environment) {
  std::wstring block;
  for (const auto& [name, value] : environment)
    block.append(to_wide(name)).append(L"=").append(to_wide(value)).push_back(L'\0');
  return block + L'\0';
}

}  // namespace

tl::expected<Created, DWORD> create_process(const Creation& creation) {
  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> attributes(size);
  STARTUPINFOEXW startup{.StartupInfo = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES}};
  startup.lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data());
  InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size);
  const auto set = [&](DWORD_PTR attribute, void* value, std::size_t bytes) {
    return UpdateProcThreadAttribute(startup.lpAttributeList, 0, attribute, value, bytes, nullptr,
                                     nullptr) != 0;
  };

  std::optional<Inheritance> inheritance;
  if (creation.pseudo_console == nullptr)
    inheritance.emplace(creation.files).describe(startup.StartupInfo);
  const bool prepared =
      inheritance
          ? set(PROC_THREAD_ATTRIBUTE_HANDLE_LIST, static_cast<void*>(inheritance->listed().data()),
                inheritance->listed().size() * sizeof(HANDLE))
          : set(PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, creation.pseudo_console, sizeof(void*));

  auto line = to_wide(creation.line);
  auto block = creation.environment != nullptr ? environment_block(*creation.environment) : L"";
  // A working folder cannot have the long form.
  const auto folder = creation.folder.size() > 240 ? short_path(creation.folder) : creation.folder;
  auto wide_folder = to_wide(folder);
  std::ranges::replace(wide_folder, L'/', L'\\');
  const auto file = wide_path(creation.file);
  PROCESS_INFORMATION made{};
  const bool started =
      prepared &&
      CreateProcessW(file.c_str(), line.data(), nullptr, nullptr, inheritance.has_value(),
                     creation.flags | EXTENDED_STARTUPINFO_PRESENT | CREATE_UNICODE_ENVIRONMENT,
                     block.empty() ? nullptr : block.data(), wide_folder.c_str(),
                     &startup.StartupInfo, &made);
  const DWORD error = GetLastError();
  DeleteProcThreadAttributeList(startup.lpAttributeList);
  if (!started) return tl::unexpected(error);
  return Created{KernelHandle(made.hProcess), KernelHandle(made.hThread)};
}

Result<Created> start_self(const std::vector<std::string>& arguments,
                           const std::vector<const File*>& passed, const Environment* environment) {
  const auto file = own_program();
  const auto line = windows::command_line(arguments);
  if (!file || !line) return fail(file ? line.error() : file.error());
  // A folder cannot be removed while it is some process's working folder.
  Creation creation{.file = *file,
                    .line = *line,
                    .folder = system_folder(),
                    .environment = environment,
                    .flags = DETACHED_PROCESS | CREATE_BREAKAWAY_FROM_JOB,
                    .files = std::vector<const File*>(standard_streams)};
  creation.files.insert(creation.files.end(), passed.begin(), passed.end());
  auto created = create_process(creation);
  if (!created && created.error() == ERROR_ACCESS_DENIED) {
    creation.flags = DETACHED_PROCESS;
    created = create_process(creation);
  }
  if (!created) return system_failure(static_cast<int>(created.error()), "start", *file);
  return std::move(*created);
}

DWORD exit_code_of(const KernelHandle& process) {
  DWORD code = 1;
  GetExitCodeProcess(process.get(), &code);
  return code;
}

}  // namespace palms::os
