#include "support/annotated_assembly.hpp"

namespace perfhost::test {
namespace {

class X86_64Code : public AnnotatedAssembly {
 protected:
  X86_64Code() : AnnotatedAssembly("x86_64-linux-gnu", unwind::x86_64::architecture()) {}
};

TEST_F(X86_64Code, LeavesProloguesAndEpilogues) {
  expect_rules(R"(
leaf: dec %rdi              // sp+8
      jnz leaf              // sp+8
      ret                   // sp+8
work: push %rbp             // sp+8
      push %rbx             // sp+16 fp@-16
      sub $24, %rsp         // sp+24 r3@-24 fp@-16
      mov %rdi, %rbp
      call leaf             // returns: sp+48 r3@-24 fp@-16
      add $24, %rsp
      pop %rbx              // sp+24 r3@-24 fp@-16
      pop %rbp              // sp+16 fp@-16
      jmp leaf              // sp+8
)");
}

TEST_F(X86_64Code, FramePointersAllocaAndRealignment) {
  expect_rules(R"(
leaf: ret
plain: push %rbp
      mov %rsp, %rbp        // sp+16 fp@-16
      call leaf             // returns: fp+16 fp@-16 chained
      pop %rbp
      ret                   // sp+8
grows: push %rbp
      mov %rsp, %rbp
      push %rbx
      sub %rdi, %rsp
      and $-32, %rsp
      call leaf             // returns: fp+16 r3@-24 fp@-16 chained
      mov -8(%rbp), %rbx
      leave                 // fp+16 fp@-16 chained
      ret
both: lea 8(%rsp), %r10
      and $-64, %rsp
      push -8(%r10)         // r10+0
      push %rbp
      mov %rsp, %rbp
      push %r10             // r10+0 fp@fp+0 chained
      sub %rdi, %rsp
      call leaf             // returns: [fp-8] fp@fp+0 chained
      mov -8(%rbp), %r10
      leave
      lea -8(%r10), %rsp    // r10+0
      ret
)");
}

TEST_F(X86_64Code, LoopsThatProbeTheStack) {
  expect_rules(R"(
large: lea -0x8000(%rsp), %r11  // sp+8
1:    sub $0x1000, %rsp
      orq $0, (%rsp)        // r11+32776
      cmp %r11, %rsp
      jne 1b
      add $0x8000, %rsp     // sp+32776
      ret
)");
}

TEST_F(X86_64Code, CallsThatNeverReturn) {
  expect_rules(R"(
die:  push %rax
1:    call *%rdi            // returns: sp+16
      jmp 1b                // sp+16
fails: sub $40, %rsp
      call die              // returns: sp+48
perhaps: sub $24, %rsp
      call *%rsi            // returns: sp+32
next: push %rbx
      call fails
      call perhaps
      pop %rbx
      ret
      call next
      ud2
lost: call *%rax            // returns: none
      push %rbx
      pop %rbx
      ret
)");
}

TEST_F(X86_64Code, SwitchesAndColdParts) {
  expect_rules(R"(
cold: mov %ebx, %edi        // sp+48 r3@-16
      call die              // returns: sp+48 r3@-16
die:  ud2
      .space 200, 0xcc
pick: push %rbx
      sub $32, %rsp
      lea table(%rip), %rdx
      movslq (%rdx,%rdi,4), %rax
      add %rdx, %rax
      jmp *%rax             // sp+48 r3@-16
one:  js cold
      add $32, %rsp
      pop %rbx
      ret
two:  xor %edi, %edi        // sp+48 r3@-16
      call die
end:  push %rax             // sp+8
      call pick
      pop %rax
      ret
      call end
      .section .rodata
table: .long one - table, one - table, end - table, two - table
)");
}

TEST_F(X86_64Code, ComputedGotos) {
  expect_rules(R"(
      call run
      ud2
run:  push %rbx
      jmp *(%rdi)           // sp+16 r3@-16
step: add $8, %rdi          // sp+16 r3@-16
      jmp *(%rdi)
      .data
      .quad step
)");
}

TEST_F(X86_64Code, LinkerStubs) {
  expect_rules(R"(
header: push got+8(%rip)    // sp+16
      jmp *got+16(%rip)     // sp+24
lazy: jmp *got+24(%rip)     // sp+8
      push $0               // sp+8
      jmp header            // sp+16
ibt:  endbr64               // sp+8
      .byte 0xf2
      jmp *got+24(%rip)
mold: endbr64
      push %r11             // sp+8
      push got+8(%rip)      // sp+16
      jmp *got+16(%rip)     // sp+24
      .data
got:  .space 32
)");
}

TEST_F(X86_64Code, SignalTrampolinesEvenRightAfterATable) {
  expect_rules(R"(
      .cfi_startproc
      ret                   // returns: [sp+160] fp@sp+120 pc@sp+168 signal
      .cfi_endproc
      mov $15, %rax         // [sp+160] fp@sp+120 pc@sp+168 signal
      syscall               // [sp+160] fp@sp+120 pc@sp+168 signal
      ret                   // sp+8
      mov $15, %eax
      syscall
      int3                  // [sp+160] fp@sp+120 pc@sp+168 signal
)");
}

TEST_F(X86_64Code, StartsOfProcessesThreadsAndFibers) {
  expect_rules(R"(
      .globl _start
_start: xor %ebp, %ebp      // root
      jmp 1f
quit: mov $60, %eax
      syscall
      hlt
1:    call *%rdx            // returns: root
      hlt
clone: mov $56, %al
      syscall               // sp+8
      test %eax, %eax       // sp+8 or root
      jnz 2f                // sp+8 or root
      pop %rdi              // root
      call *%r9             // returns: root
      mov $60, %al
      syscall
      hlt
2:    ret                   // sp+8
fork: mov $56, %eax
      syscall
      test %eax, %eax       // sp+8
      jz 3f
      ret
3:    ret                   // sp+8
trampoline: push %rbp
      jmp *%rbx             // returns: root
finish: xor %edi, %edi
      call quit
      hlt                   // returns: none
function: push %rax
      call quit
      hlt                   // returns: root
      .cfi_startproc
      mov %rbx, %rsp
      call quit             // returns: root
      hlt
      .cfi_endproc
)");
}

TEST_F(X86_64Code, ATrampolineThatCallsAFibersFirstFunction) {
  expect_rules(R"(
make: lea trampoline(%rip), %rax
      lea function(%rip), %rdx
      ret
trampoline: mov %r12, %rdi
      call *%r13            // returns: root
      ud2
function: push %rax
      call *%rdi            // returns: sp+16
      ud2
)");
}

TEST_F(X86_64Code, VforkAndTablesThatMissPushes) {
  expect_rules(R"(
vfork: pop %rdi
      mov $58, %eax         // sp+0 pc=r5+0
      syscall
      push %rdi             // sp+0 pc=r5+0
      ret
      .cfi_startproc
      push %rbx             // sp+8
      mul %rcx              // sp+16 r3@-16
      pop %rbx
      ret                   // sp+8
      .cfi_endproc
)");
}

TEST_F(X86_64Code, ReturnAddressesFollowCallsOfEveryForm) {
  expect_rules(R"(
      call yes1
yes1: call *%rax
yes2: call *%r11
yes3: call *8(%rsp)
yes4: call *yes1(%rip)
yes5: call *0x1000(,%r9,8)
yes6: movl $0x1000000, -24(%rbp)
no1:  jmp *%rax
no2:  ret                   // sp+8
)");
  unwind::BinaryRules rules({.runtime_path = folder / "code"}, unwind::x86_64::architecture());
  for (const auto& [label, offset] : offsets_of_labels())
    EXPECT_EQ(rules.follows_call(offset), label.starts_with("yes")) << label;
  unwind::BinaryRules missing({.runtime_path = folder / "none"}, unwind::x86_64::architecture());
  EXPECT_EQ(missing.follows_call(0x1000), std::nullopt);
}

}  // namespace
}  // namespace perfhost::test
