package harness

import (
	"bytes"
	"fmt"
	"os/exec"
	"sync"
)

// A process is a program running in a jail. Its output is collected as it comes.
type process struct {
	cmd *exec.Cmd
	// done is closed when it has ended, and wrote receives after it has written something.
	done, wrote chan struct{}

	mutex  sync.Mutex
	output bytes.Buffer
}

func (p *process) Write(data []byte) (int, error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	select {
	case p.wrote <- struct{}{}:
	default:
	}
	return p.output.Write(data)
}

func (p *process) log() string {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.output.String()
}

func (p *process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// await waits until the program's output so far passes a test, or the program has ended.
func (p *process) await(passes func(log string) bool) {
	for !p.ended() && !passes(p.log()) {
		select {
		case <-p.wrote:
		case <-p.done:
		}
	}
}

// status waits for the exit status. It is an error if the program was killed, or never started.
func (p *process) status() (int, error) {
	<-p.done
	code := p.cmd.ProcessState.ExitCode()
	if code < 0 || code == enterFailed {
		return code, fmt.Errorf("no verdict (%v): %s", p.cmd.ProcessState, p.log())
	}
	return code, nil
}
