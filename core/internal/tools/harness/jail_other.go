//go:build !linux

package harness

import (
	"context"
	"errors"
	"net/netip"
	"os/exec"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

func inJail(catalog.Release, Host, func(*jail) error) error {
	return errors.New("real binaries run on Linux only")
}

func (j *jail) seal()                                               {}
func (j *jail) addAddress(netip.Addr)                               {}
func (j *jail) addDefaultRoute()                                    {}
func (j *jail) command(context.Context, string, []string) *exec.Cmd { return nil }
