package main

// void c_outer(void);
// void c_start_thread(void);
import "C"

//go:noinline
func calledBack() {
	for n := 0; n < 100000; n++ {
		sink += n ^ sink
	}
}

//export callback
func callback() { calledBack() }

//go:noinline
func inC() { C.c_outer() }

//go:noinline
func fromCThread() { C.c_start_thread() }

func init() { parts = append(parts, inC, fromCThread) }
