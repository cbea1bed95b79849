#include "frontend/scripting/data_source_text.hpp"

#include "support/data_source_parts.hpp"

namespace perfhost::script {

std::string describe_data_source(std::uint64_t source) {
  using namespace data_source;
  return fmt::format("|OP {}|LVL {}|SNP {}|TLB {}|LCK {}|BLK  {}", operation(source), level(source),
                     snoop(source), tlb(source), lock(source), block(source));
}

}  // namespace perfhost::script
