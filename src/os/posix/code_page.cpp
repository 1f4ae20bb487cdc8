#include "os/code_page.hpp"

namespace palms::os {

CodePage console_code_page() {
  return nullptr;
}

}  // namespace palms::os
