// The task contract: what to run, and what "done" means. fields.hpp describes each field.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/json_fwd.hpp"
#include "base/result.hpp"
#include "base/time.hpp"
#include "shell/script.hpp"

namespace palms::task {

// The enumerators are in the order of their field's choices.
enum class Interactive : unsigned char { No, Pipe, Pty };
enum class Lifetime : unsigned char { Independent, Caller };
enum class Leftovers : unsigned char { Kill, Keep };
enum class GuardMode : unsigned char { Journal, Stage, Off };
enum class OnEdit : unsigned char { Block, Cancel };
enum class Apply : unsigned char { Ack, Auto };

// A variable without a value is unset.
using EnvChanges = std::map<std::string, std::optional<std::string>>;

struct Readiness {
  std::string pattern;
  std::int64_t port = 0;
  std::string command;
  std::string url;
  bool all = false;
  bool on_given_port = false;  // no field: it follows from `port` and no other condition

  bool any() const {
    return !pattern.empty() || port != 0 || !command.empty() || !url.empty() || on_given_port;
  }
};

struct Retry {
  std::int64_t max = 0;
  Millis backoff{1000};
};

struct Notify {
  std::string pattern;
  Millis min_interval{5000};
};

struct ExitCriteria {
  std::vector<std::int64_t> success_exit_codes{0};
  std::string success_pattern;
  std::string failure_pattern;
  std::string stop_pattern;
  std::optional<Millis> max_duration;
  bool kill_on_timeout = true;
  std::optional<Millis> max_silence;
  std::int64_t max_memory_bytes = 0;  // 0: no cap
  bool until_stopped = false;
  Millis stop_grace{5000};
};

struct OutputPolicy {
  std::int64_t summary_last_n_lines = 20;
  std::int64_t max_bytes = 4096;
  bool stream_to_agent = false;
  std::int64_t max_log_bytes = std::int64_t{64} << 20;
};

struct Guard {
  GuardMode mode = GuardMode::Journal;
  std::optional<std::vector<std::string>> writes;  // the files that it claims
  OnEdit on_edit = OnEdit::Block;
  Apply apply = Apply::Ack;
  std::vector<std::string> share;
};

// An empty string means that the field was not given.
struct Contract {
  std::vector<std::string> command;
  std::string script;
  std::string shell;
  bool login = false;
  std::string task_id;
  bool replace = false;
  std::string request_id;
  std::string cwd;
  std::string host;
  bool slurm = false;
  std::vector<std::string> sbatch_args;
  EnvChanges env;
  std::string stdin_text;
  Interactive interactive = Interactive::No;
  Lifetime lifetime = Lifetime::Independent;
  Leftovers leftovers = Leftovers::Kill;
  std::string queue;
  std::int64_t queue_slots = 1;
  std::vector<std::string> after;
  std::string port;  // "auto", or a number
  Readiness ready;
  Retry retry;
  Notify notify;
  std::string stop_signal = "SIGTERM";
  std::string stop_command;
  ExitCriteria exit_criteria;
  OutputPolicy output_policy;
  Guard guard;

  std::int64_t fixed_port() const;  // 0 unless `port` is a number
};

// Checks a request and fills in the defaults. The error names the field and the fix.
Result<Contract> parse_contract(const Json& request);

// The request in a contract file, which may have a byte-order mark.
Result<Json> parse_contract_file(std::string_view bytes);

// The fields that differ from their defaults, in a fixed order: equal contracts give equal JSON.
Json to_json(const Contract& contract);

// Reads back what to_json wrote. It checks no pattern, since masking may have changed one.
Contract stored_contract(const Json& stored);

// The script, or the command as a shell would read it.
std::string command_line(const Contract& contract);

// The simple commands of its script, or of its command.
std::vector<shell::SimpleCommand> commands_of(const Contract& contract);

}  // namespace palms::task
