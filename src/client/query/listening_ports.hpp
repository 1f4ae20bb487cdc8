// Finds the ports on which live runs listen.
#pragma once

#include <vector>

#include "os/process.hpp"
#include "store/run_folder.hpp"
#include "task/record.hpp"

namespace palms::client {

// Lists the system's processes at most once, for all the runs that it is asked about.
class PortFinder {
 public:
  void add_ports(const store::RunFolder& folder, task::Record& record);

 private:
  std::vector<os::Process> processes_;
};

}  // namespace palms::client
