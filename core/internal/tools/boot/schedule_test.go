//go:build boot

package boot

import (
	"flag"
	"log"
	"runtime"
	"sync"
	"testing"
)

// A guest with less than a core spends most of it on the kubelet's periodic work. So nothing is
// built while guests run, and each has a core to itself.
var (
	staging sync.WaitGroup
	cores   = make(chan struct{}, runtime.NumCPU())
	// longWaiting counts the long tests that have no core yet.
	longWaiting sync.WaitGroup
)

func TestMain(m *testing.M) {
	// The testing package would start parallel tests in any order, so it gets no say.
	if err := flag.Set("test.parallel", "100"); err != nil {
		log.Fatal(err)
	}
	m.Run()
}

// awaitTurn runs stage beside those of the other tests, and returns when all have ended and this
// test has a core. Long tests go first, so that no core idles at the end.
func awaitTurn(t *testing.T, long bool, stage func() error) {
	t.Helper()
	var err error
	staging.Go(func() { err = stage() })
	if long {
		longWaiting.Add(1)
	}
	t.Parallel()
	staging.Wait()
	if !long {
		longWaiting.Wait()
	}
	cores <- struct{}{}
	t.Cleanup(func() { <-cores })
	if long {
		longWaiting.Done()
	}
	must(t, err)
}
