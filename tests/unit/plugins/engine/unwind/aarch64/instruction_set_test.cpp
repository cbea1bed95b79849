#include "support/annotated_assembly.hpp"

namespace perfhost::test {
namespace {

class Aarch64Code : public AnnotatedAssembly {
 protected:
  Aarch64Code() : AnnotatedAssembly("aarch64-linux-gnu", unwind::aarch64::architecture()) {}
};

TEST_F(Aarch64Code, LeavesProloguesAndEpilogues) {
  expect_rules(R"(
leaf: subs x0, x0, #1       // sp+0
      b.ne leaf
      ret
work: hint #25              // sp+0
      stp x29, x30, [sp, #-48]!
      mov x29, sp           // sp+48 fp@-48 r30@-40
      stp x19, x20, [sp, #16]
      str d8, [sp, #32]
      mov x19, x0
      bl leaf               // returns: fp+48 r19@-32 r20@-24 fp@-48 r30@-40 chained
      ldp x19, x20, [sp, #16]
      ldp x29, x30, [sp], #48  // fp+48 fp@-48 r30@-40 chained
      hint #29              // sp+0
      b leaf
)");
}

TEST_F(Aarch64Code, LargeFramesAndAlloca) {
  expect_rules(R"(
large: str x30, [sp, #-16]!
      mov x12, #0x2340
      movk x12, #1, lsl #16
      sub sp, sp, x12
      blr x0                // returns: sp+74576 r30@-16
      mov x12, #0x2340
      movk x12, #1, lsl #16
      add sp, sp, x12       // sp+74576 r30@-16
      ldr x30, [sp], #16
      ret
grows: stp x29, x30, [sp, #-16]!
      mov x29, sp
      sub sp, sp, x0
      bl large              // returns: fp+16 fp@-16 r30@-8 chained
      mov sp, x29
      ldp x29, x30, [sp], #16
      ret
)");
}

TEST_F(Aarch64Code, SwitchesAndCallsThatNeverReturn) {
  expect_rules(R"(
pick: str x30, [sp, #-32]!
      cmp w0, #3
      b.hi one
      adrp x1, table
      add x1, x1, :lo12:table
      ldrb w1, [x1, w0, uxtw]
      adr x2, one
      add x1, x2, w1, sxtb #2
      br x1                 // sp+32 r30@-32
one:  ldr x30, [sp], #32
      ret
two:  mov x0, #1            // sp+32 r30@-32
      blr x3                // returns: sp+32 r30@-32
next: str x30, [sp, #-16]!
      bl pick
      bl next
      ldr x30, [sp], #16
      ret
      .section .rodata
table: .byte 0, 0, 0, (two - one) / 4
)");
}

TEST_F(Aarch64Code, LinkerStubsOutsideTheirUsualSection) {
  expect_rules(R"(
header: stp x16, x30, [sp, #-16]!  // sp+0
      adrp x16, got         // sp+16
      ldr x17, [x16, :lo12:got]
      add x16, x16, :lo12:got
      br x17                // sp+16
veneer: adrp x16, header    // sp+0
      add x16, x16, :lo12:header
      br x16                // sp+0
      .data
      .balign 8
got:  .quad 0
)");
}

TEST_F(Aarch64Code, SignalFramesAndStarts) {
  expect_rules(R"(
      .globl _start
_start: mov x30, #0         // root
      bl clone              // returns: root
      brk #1                // returns: [sp+560] fp@sp+544 pc@sp+568 signal
      mov x8, #139
      svc #0                // [sp+560] fp@sp+544 pc@sp+568 signal
clone: .cfi_startproc
      mov x8, #220
      svc #0                // sp+0
      cmp x0, #0            // sp+0 or root
      b.eq 1f
      ret                   // returns: root
      .cfi_endproc
finish: mov x0, #0
      bl 2f
1:    blr x10               // returns: root
2:    mov x8, #93
      svc #0
      brk #1                // returns: root
      mov x0, x19
      cbnz x0, clone
      b clone
)");
}

}  // namespace
}  // namespace perfhost::test
