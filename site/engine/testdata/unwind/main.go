// Command unwind does all that makes the runtime read its function table.
package main

import "runtime"

type cell struct {
	next  *cell
	value int
}

// descend grows the stack, collects garbage with pointers on it, and panics at the bottom.
func descend(depth int, above *cell) {
	if depth > 0 {
		descend(depth-1, &cell{above, depth})
		return
	}
	runtime.GC()
	sum := 0
	for ; above != nil; above = above.next {
		sum += above.value
	}
	panic(sum)
}

func main() {
	defer func() {
		pc, _, line, _ := runtime.Caller(0)
		println(recover().(int), runtime.FuncForPC(pc).Name(), line)
	}()
	descend(1000, nil)
}
