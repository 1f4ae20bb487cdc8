// palms_test_job closed|open PROGRAM ARGUMENTS…: holds a program as agent clients hold their
// servers, in a job that ends its members once the program has exited. They can leave an open one.
#include <windows.h>

#include <string>

int main() {
  const std::wstring line = GetCommandLineW();
  const auto open = line.find(L" open ");
  const bool is_open = open < line.find(L" closed ");
  auto command = line.substr(line.find(L' ', (is_open ? open : line.find(L" closed ")) + 1) + 1);

  HANDLE job = CreateJobObjectW(nullptr, nullptr);
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | (is_open ? JOB_OBJECT_LIMIT_BREAKAWAY_OK : 0);
  STARTUPINFOW startup{.cb = sizeof startup,
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = GetStdHandle(STD_INPUT_HANDLE),
                       .hStdOutput = GetStdHandle(STD_OUTPUT_HANDLE),
                       .hStdError = GetStdHandle(STD_ERROR_HANDLE)};
  PROCESS_INFORMATION made{};
  if (!SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits) ||
      !CreateProcessW(nullptr, command.data(), nullptr, nullptr, TRUE, CREATE_SUSPENDED, nullptr,
                      nullptr, &startup, &made) ||
      !AssignProcessToJobObject(job, made.hProcess)) {
    return 125;
  }
  ResumeThread(made.hThread);
  WaitForSingleObject(made.hProcess, INFINITE);
  DWORD code = 125;
  GetExitCodeProcess(made.hProcess, &code);
  return static_cast<int>(code);
}
