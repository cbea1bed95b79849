#include "support/annotated_assembly.hpp"

namespace perfhost::test {
namespace {

class X86Code : public AnnotatedAssembly {
 protected:
  X86Code() : AnnotatedAssembly("i686-linux-gnu", unwind::x86::architecture()) {}
};

TEST_F(X86Code, PushedArgumentsAndCalleesThatPop) {
  expect_rules(R"(
thunk: mov (%esp), %ebx
      ret
pops: ret $4                // sp+4
work: push %ebx
      call thunk            // returns: sp+8 r3@-8
      call 1f
1:    pop %ecx              // sp+12 r3@-8
      push %eax
      push %eax
      call pops             // returns: sp+16 r3@-8
      add $4, %esp          // sp+12 r3@-8
      pop %ebx
      ret
)");
}

TEST_F(X86Code, AMainThatRealignsItsStack) {
  expect_rules(R"(
main: lea 4(%esp), %ecx
      and $-16, %esp
      push -4(%ecx)         // r1+0
      push %ebp
      mov %esp, %ebp
      push %ecx
      sub $4, %esp
      call *%eax            // returns: [fp-4] fp@fp+0 chained
      mov -4(%ebp), %ecx
      leave
      lea -4(%ecx), %esp
      ret                   // sp+4
      .data
      .long main
)");
}

TEST_F(X86Code, TablesInItsOwnRegisters) {
  expect_rules(R"(
      .cfi_startproc
      push %ebp
      .cfi_def_cfa %esp, 8
      .cfi_offset %ebp, -8
      mov %esp, %ebp        // sp+8 fp@-8
      .cfi_def_cfa_register %ebp
      ud2                   // fp+8 fp@-8 chained
      .cfi_endproc
wrong: .cfi_startproc
      dec %eax
      push %edi
      pop %edi              // sp+8 r7@-8
      ret
      .cfi_endproc
)");
}

TEST_F(X86Code, LinkerStubs) {
  expect_rules(R"(
header: .byte 0xff, 0xb3, 4, 0, 0, 0  // sp+8
      .byte 0xff, 0xa3, 8, 0, 0, 0    // sp+12
      jmp *0x100(%ebx)      // sp+4
      push $0
      jmp header            // sp+8
mold: push %ecx             // sp+4
      lea 4(%ebx), %ecx
      push (%ecx)
      jmp *4(%ecx)          // sp+12
)");
}

TEST_F(X86Code, BothKindsOfSignalFrame) {
  expect_rules(R"(
      nop                   // returns: [sp+32] fp@sp+28 pc@sp+60 signal
      pop %eax
      mov $119, %eax        // [sp+28] fp@sp+24 pc@sp+56 signal
      int $0x80             // [sp+28] fp@sp+24 pc@sp+56 signal
      nop                   // returns: [sp+188] fp@sp+184 pc@sp+216 signal
      mov $173, %eax
      int $0x80
)");
}

TEST_F(X86Code, BothSidesOfClone) {
  expect_rules(R"(
      push %ebx
      mov $120, %eax
      int $0x80             // sp+8 r3@-8
      pop %ebx              // sp+8 r3@-8 or root
      test %eax, %eax
      jl 1f
      jz 2f                 // sp+4 or root
1:    ret                   // sp+4
2:    call *%ebx            // returns: root
      mov $1, %eax
      int $0x80
)");
}

}  // namespace
}  // namespace perfhost::test
