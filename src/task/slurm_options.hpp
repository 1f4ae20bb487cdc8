// What a contract may ask of Slurm: its fields, its sbatch_args, and a script's #SBATCH lines.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "task/contract.hpp"

namespace palms::task {

// For a contract with `slurm`. The error names the field or the option that cannot work.
Result<> check_slurm(const Contract& contract);

struct Directive {
  std::string line;
  std::vector<std::string> words;  // after "#SBATCH", without quotes or a comment
  bool names_output = false;       // it has --output or --error, which PALMS overrides
};

// The #SBATCH lines before a script's first command. It refuses what check_slurm would.
Result<std::vector<Directive>> directives_in(std::string_view script);

}  // namespace palms::task
