//go:build boot

// Package vm boots a Debian guest in QEMU, under software emulation, and runs commands in it.
//
// The guest's one network card reaches a sandbox, as HostAddress, and nothing else.
package vm

import (
	"context"
	_ "embed"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/kgen-project/kgen/core/internal/tools/boot/sandbox"
	"github.com/kgen-project/kgen/core/internal/tools/cache"
)

// The addresses that QEMU's user network gives to the two sides.
const (
	HostAddress  = "10.0.2.2"
	GuestAddress = "10.0.2.15"
)

const channel = "127.0.0.1:2323"

var (
	//go:embed guest/init
	initScript string
	//go:embed guest/serve
	serveScript string
)

// Config describes a guest.
type Config struct {
	// Dir takes console.log and qemu.log.
	Dir string
	// Tools is a folder that the guest finds at /tools.
	Tools string
	// FirstBoot is a script that runs once, before init. It must provide /sbin/init.
	FirstBoot string
	// Kernel holds further kernel arguments.
	Kernel string
	// Ports are the guest's TCP ports that the sandbox can reach, at GuestAddress.
	Ports []int
	// CPUs is one unless it is set.
	CPUs int
}

// A Guest is a running virtual machine. Its disk lasts across reboots, until Stop.
type Guest struct {
	box  *sandbox.Sandbox
	qemu *sandbox.Daemon
}

// Connect gives a sandbox its side of the network. It comes before anything that listens there.
func Connect(ctx context.Context, box *sandbox.Sandbox) error {
	image, err := Image()
	if err != nil {
		return err
	}
	for _, command := range []string{
		"link set lo up",
		"address add " + HostAddress + "/32 dev lo",
		// kubeadm takes its own address from the default route.
		"route add default via " + HostAddress,
		// QEMU shows the guest a connection from 127.0.0.1 as coming from HostAddress.
		"route add local " + GuestAddress + " dev lo src 127.0.0.1",
	} {
		ip := append([]string{filepath.Join(image, "busybox"), "ip"}, strings.Fields(command)...)
		if _, err := box.Run(ctx, "", ip...); err != nil {
			return err
		}
	}
	return nil
}

// Start boots a guest in a connected sandbox, and returns once it takes commands.
func Start(ctx context.Context, box *sandbox.Sandbox, config Config) (*Guest, error) {
	image, err := Image()
	if err != nil {
		return nil, err
	}
	disk := filepath.Join(config.Dir, "tools.img")
	// QEMU has the disk open by the time that the guest answers.
	defer os.Remove(disk)
	if err := makeToolsDisk(config, disk); err != nil {
		return nil, err
	}

	qemu, err := box.Start(filepath.Join(config.Dir, "qemu.log"), command(config, image, disk)...)
	if err != nil {
		return nil, err
	}
	g := &Guest{box: box, qemu: qemu}
	if _, err := g.awaitBoot(ctx, ""); err != nil {
		g.Stop()
		return nil, err
	}
	return g, nil
}

func makeToolsDisk(config Config, disk string) error {
	scripts := map[string]string{"init": initScript, "serve": serveScript, "first-boot": config.FirstBoot}
	for name, script := range scripts {
		if err := os.WriteFile(filepath.Join(config.Tools, name), []byte(script), 0o755); err != nil {
			return err
		}
	}
	return cache.Run(config.Dir, "mkfs.ext4", "-q", "-O", "^has_journal", "-d", config.Tools, disk, "2G")
}

// leanKernel turns off what is dear to emulate. With random addresses, QEMU translates a program anew
// at each start, and MemTotal changes at each boot. AppArmor would need a parser that the image lacks.
const leanKernel = "norandmaps nokaslr transparent_hugepage=never init_on_alloc=0 mitigations=off nowatchdog audit=0 apparmor=0"

func command(config Config, image, disk string) []string {
	// The kernel has NVMe built in and virtio as modules, so only NVMe boots without an initrd.
	kernel := "root=/dev/nvme0n1 rootwait rw console=ttyS0 devtmpfs.mount=1 quiet " + leanKernel + " " + config.Kernel +
		` init=/bin/sh -- -c "until /bin/busybox mount -r -t ext4 /dev/nvme0n2 /tools; do :; done; exec /tools/init"`
	network := "user,id=net,ipv6=off,hostfwd=tcp:" + channel + "-:2323"
	for _, port := range config.Ports {
		network += fmt.Sprintf(",hostfwd=tcp:%s:%d-:%[2]d", GuestAddress, port)
	}
	return []string{
		"qemu-system-x86_64",
		// Most guests have one CPU: emulating more costs barriers, and waits for preempted ones.
		"-smp", fmt.Sprint(max(1, config.CPUs)),
		"-accel", "tcg", "-cpu", "qemu64", "-m", "4096", "-nodefaults", "-display", "none",
		"-kernel", filepath.Join(image, "vmlinuz"), "-append", kernel,
		"-device", "nvme,serial=disks",
		"-drive", "if=none,id=root,format=raw,snapshot=on,file=" + filepath.Join(image, "root.img"),
		"-device", "nvme-ns,drive=root,nsid=1",
		"-drive", "if=none,id=tools,format=raw,snapshot=on,file=" + disk,
		"-device", "nvme-ns,drive=tools,nsid=2",
		"-netdev", network,
		"-device", "virtio-net-pci,netdev=net,romfile=",
		"-device", "virtio-rng-pci",
		"-serial", "file:" + filepath.Join(config.Dir, "console.log"),
	}
}

// Run runs a script under `sh -e` as root, and returns all that it printed.
func (g *Guest) Run(ctx context.Context, script string) (string, error) {
	if g.qemu.Exited() {
		return "", errors.New("QEMU has exited: see qemu.log")
	}
	conn, err := g.box.Dial(ctx, channel)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()

	if _, err := fmt.Fprintln(conn, base64.StdEncoding.EncodeToString([]byte(script))); err != nil {
		return "", err
	}
	answer, err := io.ReadAll(conn)
	status, output, answered := strings.Cut(string(answer), "\n")
	switch {
	case !answered:
		return "", errors.Join(errors.New("no answer from the guest"), ctx.Err(), err)
	case status != "0":
		return output, fmt.Errorf("exit status %s", status)
	}
	return output, nil
}

// Reboot runs a script that reboots the guest, and returns once it takes commands again.
func (g *Guest) Reboot(ctx context.Context, script string) error {
	before, err := g.awaitBoot(ctx, "")
	if err != nil {
		return err
	}
	// The guest may go down before it answers, so only a refusal in words counts.
	if output, err := g.runBriefly(ctx, script, time.Minute); err != nil && output != "" {
		return fmt.Errorf("%w\n%s", err, output)
	}
	_, err = g.awaitBoot(ctx, before)
	return err
}

// awaitBoot waits for a boot other than the given one, and returns its id.
func (g *Guest) awaitBoot(ctx context.Context, previous string) (string, error) {
	for {
		id, err := g.runBriefly(ctx, "cat /proc/sys/kernel/random/boot_id", 5*time.Second)
		if err == nil && id != previous {
			return id, nil
		}
		if ctx.Err() != nil || g.qemu.Exited() {
			return "", errors.Join(errors.New("the guest did not boot"), err)
		}
		time.Sleep(time.Second)
	}
}

func (g *Guest) runBriefly(ctx context.Context, script string, limit time.Duration) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return g.Run(ctx, script)
}

// Stop ends the guest and discards its disk.
func (g *Guest) Stop() { g.qemu.Stop() }
