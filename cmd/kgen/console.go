package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"golang.org/x/term"

	"github.com/kgen-project/kgen/cmd/kgen/internal/report"
	"github.com/kgen-project/kgen/core"
)

// A console sends results to standard output, and everything else to standard error.
type console struct {
	stdout  *bufio.Writer
	results report.Printer
	remarks report.Printer
}

func openConsole() *console {
	// Otherwise "kgen ... | head" would end kgen by a signal, and lose its exit status.
	signal.Ignore(syscall.SIGPIPE)
	stdout := bufio.NewWriterSize(os.Stdout, 64<<10)
	return &console{
		stdout:  stdout,
		results: report.Printer{Out: stdout, Colour: wantsColour(os.Stdout), Terminal: isTerminal(os.Stdout)},
		remarks: report.Printer{Out: os.Stderr, Colour: wantsColour(os.Stderr), Terminal: isTerminal(os.Stderr)},
	}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func wantsColour(file *os.File) bool {
	// The old Windows console prints colour codes as text; Windows Terminal sets WT_SESSION.
	oldConsole := runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == ""
	return os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && !oldConsole && isTerminal(file)
}

// write prints a result. A failure shows at the last flush.
func (c *console) write(data []byte) { _, _ = c.stdout.Write(data) }

// say prints a line that is not part of the result, after the results so far.
func (c *console) say(format string, args ...any) {
	_ = c.flush() // The writer keeps its error for the last flush.
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = report.Visible(text) // A line end in a file's name must not start a line.
		}
	}
	fmt.Fprintln(os.Stderr, report.VisibleLines(fmt.Sprintf(format, args...)))
}

func (c *console) flush() error {
	if err := c.stdout.Flush(); err != nil && !isClosedPipe(err) {
		return fmt.Errorf("cannot write the output: %w", err)
	}
	return nil
}

func isClosedPipe(err error) bool {
	const brokenPipe, closingPipe = syscall.Errno(109), syscall.Errno(232) // Windows' two codes.
	return errors.Is(err, syscall.EPIPE) || runtime.GOOS == "windows" && (errors.Is(err, brokenPipe) || errors.Is(err, closingPipe))
}

// result prints the core's own encoding, which is also the page's.
func (c *console) result(result *core.Result) error {
	data, err := result.JSON()
	c.write(data)
	return err
}

func (c *console) json(value any) error {
	encoder := json.NewEncoder(c.stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(value); !isClosedPipe(err) {
		return err
	}
	return nil
}
