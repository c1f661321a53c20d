package harness

import (
	"fmt"
	"net/netip"
	"unsafe"

	"golang.org/x/sys/unix"
)

// nodeAddress is the address that kubeadm finds for the node.
const nodeAddress = "192.0.2.10"

// onInterface sends one ioctl about a network interface of the calling thread's namespace.
func onInterface(name string, request uint, fill func(*unix.Ifreq) error) error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	ifreq, err := unix.NewIfreq(name)
	if err != nil {
		return err
	}
	if err := fill(ifreq); err != nil {
		return err
	}
	return unix.IoctlIfreq(socket, request, ifreq)
}

func loopbackUp() error {
	return onInterface("lo", unix.SIOCSIFFLAGS, func(ifreq *unix.Ifreq) error {
		ifreq.SetUint16(unix.IFF_UP | unix.IFF_RUNNING)
		return nil
	})
}

// addAddress gives the jail's loopback one more IPv4 address.
func (j *jail) addAddress(address netip.Addr) {
	alias := fmt.Sprintf("lo:%x", address.AsSlice())
	j.check(onInterface(alias, unix.SIOCSIFADDR, func(ifreq *unix.Ifreq) error { return ifreq.SetInet4Addr(address.AsSlice()) }))
}

// addDefaultRoute routes everything to the jail's loopback: kubeadm takes the node's address from that route.
func (j *jail) addDefaultRoute() {
	j.addAddress(netip.MustParseAddr(nodeAddress))
	// This is struct rtentry, of route.h.
	route := struct {
		_                          uintptr
		destination, gateway, mask unix.RawSockaddrInet4
		flags                      uint16
		_                          [14]uintptr
	}{
		destination: unix.RawSockaddrInet4{Family: unix.AF_INET},
		gateway:     unix.RawSockaddrInet4{Family: unix.AF_INET, Addr: netip.MustParseAddr(nodeAddress).As4()},
		mask:        unix.RawSockaddrInet4{Family: unix.AF_INET},
		flags:       unix.RTF_UP | unix.RTF_GATEWAY,
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		j.check(err)
		return
	}
	defer unix.Close(socket)
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(socket), unix.SIOCADDRT, uintptr(unsafe.Pointer(&route))); errno != 0 {
		j.check(fmt.Errorf("adding the jail's default route: %w", errno))
	}
}
