// Package fleet works through many nodes at once, and sums up what they have in common.
package fleet

// Each calls work for every item, so many at a time, and collect with the results in the items' order.
// Only a few results wait at a time, so memory does not grow with the number of items.
func Each[Item, Result any](items []Item, workers int, work func(Item) Result, collect func(Item, Result)) {
	type job struct {
		item   Item
		result chan Result
	}
	todo, inOrder := make(chan job, 8*workers), make(chan job, 8*workers)
	go func() {
		defer close(todo)
		defer close(inOrder)
		for _, item := range items {
			next := job{item, make(chan Result, 1)}
			inOrder <- next
			todo <- next
		}
	}()
	for range workers {
		go func() {
			for next := range todo {
				next.result <- work(next.item)
			}
		}()
	}
	for next := range inOrder {
		collect(next.item, <-next.result)
	}
}
