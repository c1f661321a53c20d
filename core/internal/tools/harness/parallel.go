package harness

import "sync"

// InParallel returns what run makes of each input, in order, with at most limit runs at a time.
func InParallel[Input, Result any](limit int, inputs []Input, run func(Input) Result) []Result {
	results, slots := make([]Result, len(inputs)), make(chan struct{}, limit)
	var running sync.WaitGroup
	for i, input := range inputs {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			results[i] = run(input)
		})
	}
	running.Wait()
	return results
}
