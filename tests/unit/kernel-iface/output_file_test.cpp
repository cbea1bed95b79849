#include "os/output_file.hpp"

#include <unistd.h>

#include "support/sandbox.hpp"

namespace perfhost::test {
namespace {

using OutputFiles = Sandbox;

TEST_F(OutputFiles, AFolderSwappedForALinkLeadsRootNowhere) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can give a file away";
  for (const auto earlier : {kernel::EarlierFile::replaced, kernel::EarlierFile::kept_as_old,
                             kernel::EarlierFile::overwritten}) {
    output_of("rm -rf moved secret out");
    write("out/f", "earlier");
    write("out/f.old", "oldest");
    write("secret/f", "precious");
    const kernel::FolderEntry checked(folder / "out/f", kernel::FolderEntry::LastLink::followed);
    output_of("mv out moved; ln -s secret out; chown -h 4321 out");
    kernel::OutputFile file(checked, {.earlier = earlier});
    file.write("new");
    file.publish();
    EXPECT_THAT(lines_of("ls -A secret; cat secret/f"), ElementsAre("f", "precious"));
    EXPECT_EQ(read("moved/f"), "new");
  }
}

}  // namespace
}  // namespace perfhost::test
