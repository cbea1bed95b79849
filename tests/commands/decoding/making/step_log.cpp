#include "making/step_log.hpp"

#include <Zydis/Decoder.h>
#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <map>
#include <sstream>

namespace perfhost::test {
namespace {

Step::Kind kind_of(const ZydisDecodedInstruction& instruction) {
  const bool is_direct = instruction.raw.imm[0].is_relative != 0;
  switch (instruction.mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
      return is_direct ? Step::jump : Step::indirect_jump;
    case ZYDIS_MNEMONIC_CALL:
      return is_direct ? Step::call : Step::indirect_call;
    case ZYDIS_MNEMONIC_RET:
      return Step::back;
    case ZYDIS_MNEMONIC_SYSCALL:
      return Step::system_call;
    case ZYDIS_MNEMONIC_PTWRITE:
      return Step::ptwrite;
    case ZYDIS_MNEMONIC_XBEGIN:
      return Step::xbegin;
    case ZYDIS_MNEMONIC_XEND:
      return Step::xend;
    case ZYDIS_MNEMONIC_XABORT:
      return Step::xabort;
    default:
      return is_direct ? Step::conditional : Step::plain;
  }
}

class Stepper {
 public:
  explicit Stepper(pid_t pid) : pid_(pid) {
    ZydisDecoderInit(&decoder_, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  }

  std::vector<Step> run() {
    std::vector<Step> steps;
    ptrace(PTRACE_GETREGS, pid_, nullptr, &registers_);
    for (auto step = read_step(); step.bytes != "\xcc"; step = read_step()) {
      if (step.kind >= Step::ptwrite) {
        carry_out(step);
      } else if (!execute(step)) {
        return {};
      }
      step.next = registers_.rip;
      steps.push_back(step);
    }
    return steps;
  }

 private:
  Step read_step() {
    auto& step = known_[registers_.rip];
    if (!step.bytes.empty()) return step;
    const std::array words = {ptrace(PTRACE_PEEKTEXT, pid_, registers_.rip, nullptr),
                              ptrace(PTRACE_PEEKTEXT, pid_, registers_.rip + 8, nullptr)};
    ZydisDecodedInstruction instruction{};
    ZydisDecoderDecodeInstruction(&decoder_, nullptr, words.data(), sizeof(words), &instruction);
    return step = {.ip = registers_.rip,
                   .bytes = {reinterpret_cast<const char*>(words.data()), instruction.length},
                   .kind = kind_of(instruction),
                   .payload = instruction.raw.imm[0].value.u};
  }

  // A REP instruction stops once for each round.
  bool execute(const Step& step) {
    do {
      int status = 0;
      ptrace(PTRACE_SINGLESTEP, pid_, nullptr, nullptr);
      waitpid(pid_, &status, 0);
      if (!WIFSTOPPED(status) || WSTOPSIG(status) != SIGTRAP) return false;
      ptrace(PTRACE_GETREGS, pid_, nullptr, &registers_);
    } while (registers_.rip == step.ip);
    return true;
  }

  void carry_out(Step& step) {
    if (step.kind == Step::xbegin) fallback_ = step.end() + step.payload;
    if (step.kind == Step::ptwrite) step.payload = registers_.rax;
    registers_.rip = step.kind == Step::xabort ? fallback_ : step.end();
    ptrace(PTRACE_SETREGS, pid_, nullptr, &registers_);
  }

  pid_t pid_;
  ZydisDecoder decoder_{};
  user_regs_struct registers_{};
  std::map<std::uint64_t, Step> known_;
  std::uint64_t fallback_ = 0;
};

std::vector<MappedFile> read_code_files(pid_t pid) {
  std::vector<MappedFile> files;
  std::ifstream maps("/proc/" + std::to_string(pid) + "/maps");
  for (std::string line; std::getline(maps, line);) {
    MappedFile file;
    char dash = 0;
    std::string access;
    std::istringstream(line) >> std::hex >> file.start >> dash >> file.end >> access >> file.offset;
    if (access[2] != 'x' || line.find('/') == std::string::npos) continue;
    file.path = line.substr(line.find('/'));
    files.push_back(file);
  }
  return files;
}

}  // namespace

StepLog StepLog::of(const std::string& program, const std::string& argument) {
  const pid_t pid = fork();
  if (pid == 0) {
    if (ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0) {
      execl(program.c_str(), program.c_str(), argument.c_str(), nullptr);
    }
    _exit(1);
  }
  int status = 0;
  waitpid(pid, &status, 0);
  if (!WIFSTOPPED(status)) return {};
  ptrace(PTRACE_CONT, pid, nullptr, nullptr);
  waitpid(pid, &status, 0);
  StepLog log{Stepper(pid).run(), read_code_files(pid)};
  kill(pid, SIGKILL);
  waitpid(pid, &status, 0);
  return log;
}

}  // namespace perfhost::test
