#include "runner/slurm/submission.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <iterator>
#include <utility>

#include "base/json.hpp"
#include "base/text.hpp"
#include "os/fs.hpp"
#include "os/path.hpp"
#include "os/random.hpp"
#include "output/masker.hpp"
#include "runner/slurm/job_folder.hpp"
#include "runner/slurm/job_launch.hpp"
#include "task/slurm_options.hpp"

namespace palms::runner::slurm {
namespace {

constexpr std::size_t most_header_bytes = std::size_t{64} << 10;

os::Environment environment_for(const task::Contract& contract) {
  auto environment = os::environment();
  for (const auto& [name, value] : contract.env) {
    if (value) {
      environment[name] = *value;
    } else {
      environment.erase(name);
    }
  }
  // Two stand for options that are refused. The third would be that of a job around this call.
  for (const auto* name : {"SBATCH_WAIT", "SBATCH_ARRAY_INX", "SLURM_RESTART_COUNT"})
    environment.erase(name);
  return environment;
}

// The start of the file that `./train.sh` or `bash train.sh` runs, if that is all there is to do.
std::string header_of_script_file(const task::Contract& contract) {
  const auto commands = task::commands_of(contract);
  if (commands.size() != 1 || commands[0].words.empty()) return {};
  const auto& words = commands[0].words;
  const bool by_shell = shell::is_listed(shell::program_in(words[0]), "sh bash zsh");
  if (by_shell ? words.size() < 2 : words[0].find('/') == std::string::npos) return {};
  const auto path = os::join(contract.cwd, words[by_shell ? 1 : 0]);
  const auto info = os::info_of(path);
  if (!info || info->kind != os::FileInfo::Kind::File) return {};
  const auto file = os::File::open(path, os::File::Mode::Read);
  std::string header(most_header_bytes, '\0');
  header.resize(file ? file->read(header).value_or(0) : 0);
  return decode_text(header).value_or(header);
}

// The working folder is the one place that the node is sure to share.
Result<JobFolder> make_job_folder(const protocol::Launch& launch, const std::string& cwd) {
  const auto name = std::string(store::job_folder_prefix) + os::random_name(12);
  if (JobFolder beside_work(os::join(cwd, name)); beside_work.create()) return beside_work;
  JobFolder(os::join(cwd, name)).remove();
  JobFolder in_state(os::join(launch.home.run(launch.manifest.run_id), name));
  PALMS_TRY(in_state.create());
  return in_state;
}

std::string default_job_name(const store::Manifest& manifest) {
  auto name = manifest.task_id.empty() ? "palms-" + manifest.run_id : manifest.task_id;
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  return name;
}

// The node may lack this program, and an upgrade may replace it while the job waits. The original
// serves where the folder allows no programs.
Result<> write_batch_script(const JobFolder& folder, const std::string& directives) {
  const auto program = os::own_program();
  PALMS_TRY(program);
  PALMS_TRY(os::copy_file(*program, folder.file("palms")));
  return os::write_file(
      folder.file("job.sh"),
      fmt::format("#!/bin/sh\n{}palms={}\n[ -x \"$palms\" ] || palms={}\nexec \"$palms\" {}\n",
                  directives, shell_quote(folder.file("palms")), shell_quote(*program), job_flag));
}

}  // namespace

// After any backslash Slurm replaces no %, and reads two backslashes as one.
std::string output_pattern(const std::string& path) {
  const char special = path.find('\\') != std::string::npos ? '\\' : '%';
  std::string pattern;
  for (const char letter : path) pattern.append(letter == special ? 2 : 1, letter);
  return pattern;
}

Result<Submission> prepare_submission(const protocol::Launch& launch,
                                      const task::Contract& contract,
                                      const std::vector<std::string>& secrets) {
  const auto cwd = os::info_of(contract.cwd);
  if (!cwd || cwd->kind != os::FileInfo::Kind::Folder) {
    return fail(Errc::BadInput, cwd ? fmt::format("cwd {} is not a folder", contract.cwd)
                                    : "cwd: " + cwd.error().message);
  }
  auto environment = environment_for(contract);
  const auto setting = [&](const char* name) {
    return environment.contains(name) ? environment.at(name) : std::string();
  };
  auto sbatch = os::find_program("sbatch", setting("PATH"));
  if (sbatch.empty()) sbatch = os::find_program("sbatch", os::variable("PATH"));
  if (sbatch.empty()) {
    return fail(Errc::NotFound,
                "sbatch is not in PATH; use slurm on a machine that submits jobs, or give that "
                "machine as host");
  }
  for (const auto* name : {"squeue", "scancel"}) {
    if (os::find_program(name, os::variable("PATH")).empty() &&
        os::find_program(name, os::parent_of(sbatch)).empty())
      return fail(Errc::NotFound, fmt::format("{} is not in PATH, so no job was submitted", name));
  }
  auto directives = task::directives_in(contract.script);
  if (directives && directives->empty())
    directives = task::directives_in(header_of_script_file(contract));
  PALMS_TRY(directives);

  Submission submission;
  std::vector<std::string> arguments{sbatch, "--parsable"};
  auto lines = fmt::format("#SBATCH --job-name={}\n", default_job_name(launch.manifest));
  for (const auto& directive : *directives) {
    if (output::mask(directive.line, secrets) == directive.line) {
      lines += directive.line + "\n";
    } else {
      std::ranges::copy(directive.words, std::back_inserter(arguments));
    }
    if (directive.names_output) {
      submission.warnings = {
          "#SBATCH --output and --error have no effect: the job's output goes to the run's log"};
    }
  }
  const auto folder = make_job_folder(launch, contract.cwd);
  PALMS_TRY(folder);
  if (const auto written = write_batch_script(*folder, lines); !written) {
    folder->remove();
    return fail(Errc::Internal, written.error().message);
  }
  std::ranges::copy(contract.sbatch_args, std::back_inserter(arguments));
  const auto output = output_pattern(folder->slurm_output_path());
  // The first is there for a last option that lacks its value, and would swallow the next word.
  arguments.insert(arguments.end(), {"--parsable", "--output=" + output, "--error=" + output,
                                     "--open-mode=truncate", folder->file("job.sh")});
  submission.job = {.folder = folder->path(),
                    .cluster = {.programs = os::parent_of(sbatch),
                                .config = setting("SLURM_CONF"),
                                .config_server = setting("SLURM_CONF_SERVER")}};
  if (auto& config = submission.job.cluster.config; !config.empty())
    config = os::join(contract.cwd, config);
  JobLaunch job{folder->path(), launch};
  job.launch.contract = contract;
  job.launch.manifest.contract = {};  // only for wording, which is the keeper's
  // With --export=NONE the node could not tell by itself that these are secrets.
  const auto given = pack(task::to_json(contract));
  job.launch.secrets = secrets;
  std::erase_if(job.launch.secrets,
                [&](const std::string& secret) { return given.find(secret) == std::string::npos; });
  put_job_launch(job, environment);
  submission.sbatch = {.arguments = std::move(arguments),
                       .environment = std::move(environment),
                       .folder = contract.cwd};
  return submission;
}

}  // namespace palms::runner::slurm
