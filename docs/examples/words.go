// Counts words, as something to profile.
package main

import (
	"fmt"
	"strings"
)

func countWords(seed int) int {
	counts := map[string]int{}
	for number := 0; number < 20000; number++ {
		counts[strings.ToLower(fmt.Sprint("Word", number*seed%997))]++
	}
	return len(counts)
}

func main() {
	total := 0
	for seed := 0; seed < 100; seed++ {
		total += countWords(seed)
	}
	fmt.Println(total)
}
