// Who this user is, and objects that no other may use.
#include "os/windows/win32.hpp"
// These need windows.h first.
#include <aclapi.h>
#include <fmt/format.h>
#include <sddl.h>

#include <stdexcept>
#include <vector>

#include "os/error.hpp"
#include "os/system.hpp"

namespace palms::os {
namespace {

struct LocalFreer {
  void operator()(void* memory) const { LocalFree(memory); }
};
using LocalMemory = std::unique_ptr<void, LocalFreer>;

std::string sid_text(PSID sid) {
  wchar_t* text = nullptr;
  if (sid == nullptr || !ConvertSidToStringSidW(sid, &text)) return {};
  const LocalMemory owner(text);
  return from_wide(text);
}

// Both TOKEN_USER and TOKEN_OWNER begin with a pointer to the SID.
std::string sid_of(HANDLE process, TOKEN_INFORMATION_CLASS which) {
  HANDLE raw = nullptr;
  if (!OpenProcessToken(process, TOKEN_QUERY, &raw)) return {};
  const KernelHandle token(raw);
  struct {
    TOKEN_USER head;
    char room[SECURITY_MAX_SID_SIZE];
  } answer{};
  DWORD size = 0;
  if (!GetTokenInformation(raw, which, &answer, sizeof answer, &size)) return {};
  return sid_text(answer.head.User.Sid);
}

const std::string& own_sid() {
  static const auto sid = sid_of(GetCurrentProcess(), TokenUser);
  return sid;
}

LocalMemory descriptor_from(const std::string& sddl) {
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  if (!ConvertStringSecurityDescriptorToSecurityDescriptorW(to_wide(sddl).c_str(), SDDL_REVISION_1,
                                                            &descriptor, nullptr)) {
    throw std::runtime_error(last_failure("identify this user").value().message);
  }
  return LocalMemory(descriptor);
}

// The system and administrators can reach every file anyway, as root can.
bool admits_others(PACL list) {
  if (list == nullptr) return true;
  for (DWORD place = 0; place < list->AceCount; ++place) {
    void* entry = nullptr;
    if (!GetAce(list, place, &entry)) return true;
    auto* allowed = static_cast<ACCESS_ALLOWED_ACE*>(entry);
    if (allowed->Header.AceType != ACCESS_ALLOWED_ACE_TYPE) continue;
    PSID sid = &allowed->SidStart;
    if (!IsWellKnownSid(sid, WinLocalSystemSid) &&
        !IsWellKnownSid(sid, WinBuiltinAdministratorsSid) && sid_text(sid) != own_sid())
      return true;
  }
  return false;
}

}  // namespace

SECURITY_ATTRIBUTES* private_to_user() {
  static SECURITY_ATTRIBUTES attributes{
      sizeof attributes, descriptor_from(fmt::format("O:{0}D:P(A;;GA;;;{0})", own_sid())).release(),
      FALSE};
  return &attributes;
}

bool is_owned_by_user(HANDLE object) {
  PSID owner = nullptr;
  PSECURITY_DESCRIPTOR descriptor = nullptr;
  GetSecurityInfo(object, SE_KERNEL_OBJECT, OWNER_SECURITY_INFORMATION, &owner, nullptr, nullptr,
                  nullptr, &descriptor);
  const LocalMemory memory(descriptor);
  return sid_text(owner) == own_sid();
}

bool runs_as_other_user(DWORD pid) {
  const KernelHandle process(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid));
  const auto sid = process ? sid_of(process.get(), TokenUser) : std::string();
  return !sid.empty() && sid != own_sid();
}

Result<> make_private(const std::string& folder) {
  auto path = wide_path(folder);
  PSID owner = nullptr;
  PACL list = nullptr;
  PSECURITY_DESCRIPTOR found = nullptr;
  auto code = GetNamedSecurityInfoW(path.c_str(), SE_FILE_OBJECT,
                                    OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner,
                                    nullptr, &list, nullptr, &found);
  const LocalMemory memory(found);
  if (code != ERROR_SUCCESS) return system_failure(static_cast<int>(code), "find", folder);
  // What an elevated process creates belongs to the administrators.
  if (owner == nullptr ||
      (sid_text(owner) != own_sid() && !IsWellKnownSid(owner, WinBuiltinAdministratorsSid)))
    return fail(Errc::Denied, folder + " belongs to another user, or its volume knows no owners");
  if (!admits_others(list)) return {};
  const auto closed =
      descriptor_from(fmt::format("D:P(A;OICI;FA;;;{})(A;OICI;FA;;;SY)", own_sid()));
  BOOL present = FALSE;
  BOOL defaulted = FALSE;
  GetSecurityDescriptorDacl(closed.get(), &present, &list, &defaulted);
  code = SetNamedSecurityInfoW(path.data(), SE_FILE_OBJECT,
                               DACL_SECURITY_INFORMATION | PROTECTED_DACL_SECURITY_INFORMATION,
                               nullptr, nullptr, list, nullptr);
  if (code != ERROR_SUCCESS)
    return system_failure(static_cast<int>(code), "set the permissions of", folder);
  return {};
}

}  // namespace palms::os
