package main

// void c_outer(void);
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

func init() { parts = append(parts, inC) }
