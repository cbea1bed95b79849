// As timed_calls.cpp, for calls whose stacks move and whose goroutines change threads.
package main

import (
	"fmt"
	"sync"
	"time"
)

//go:noinline
func descend(depth int) time.Duration {
	start := time.Now()
	var padding [512]int
	if depth > 1 {
		timed(depth - 1)
	}
	time.Sleep(100 * time.Microsecond)
	return time.Since(start) + time.Duration(padding[depth])
}

func timed(depth int) {
	start := time.Now()
	inside := descend(depth)
	fmt.Println(int64(inside), int64(time.Since(start)))
}

func main() {
	var all sync.WaitGroup
	for count := 0; count < 8; count++ {
		all.Add(1)
		go func() {
			timed(20)
			all.Done()
		}()
	}
	all.Wait()
}
