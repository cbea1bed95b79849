// Spends time in each of the ways in which Go changes stacks. Each function has one caller.
package main

import (
	"runtime"
	"time"
)

var sink int

//go:noinline
func leaf(n int) int { return n*n ^ sink }

//go:noinline
func framed(n int) int {
	var locals [40]int
	locals[n%40] = leaf(n)
	return locals[n%7]
}

//go:noinline
func plain() {
	for n := 0; n < 20000; n++ {
		sink += framed(n)
	}
}

//go:noinline
func onSystemStack() {
	var callers [16]uintptr
	for n := 0; n < 200; n++ {
		sink += runtime.Callers(0, callers[:])
	}
}

//go:noinline
func inVdso() {
	for n := 0; n < 2000; n++ {
		sink += time.Now().Nanosecond()
	}
}

//go:noinline
func grow(depth int) int {
	var locals [100]int
	if depth > 0 {
		locals[depth%100] = grow(depth - 1)
	}
	return locals[depth%3]
}

//go:noinline
func growing(done chan int) { done <- grow(60) }

//go:noinline
func newStacks() {
	done := make(chan int)
	for n := 0; n < 10; n++ {
		go growing(done)
		sink += <-done
	}
}

// It makes no call, so only a signal can preempt it.
//
//go:noinline
func spinning(done chan int) {
	total := 0
	for n := 0; n < 3000000; n++ {
		total += n ^ total
	}
	done <- total
}

//go:noinline
func preempted() {
	done := make(chan int)
	go spinning(done)
	runtime.GC()
	sink += <-done
}

//go:noinline
func repeat(part func()) {
	for end := time.Now().Add(250 * time.Millisecond); time.Now().Before(end); {
		part()
	}
}

var parts = []func(){plain, onSystemStack, inVdso, newStacks, preempted}

func main() {
	for _, part := range parts {
		repeat(part)
	}
}
