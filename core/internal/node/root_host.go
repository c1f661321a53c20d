package node

import (
	"net/netip"
	"path"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
)

// readHost learns what the root's other files say about swap and name servers.
func (l *loader) readHost() {
	if fstab := l.consult("/etc/fstab"); fstab != nil {
		for line := range fstab.All().Lines() {
			fields := strings.Fields(line.Text())
			if len(fields) > 3 && fields[0][0] != '#' && fields[2] == "swap" && !strings.Contains(fields[3], "noauto") {
				l.SwapEntry = line.Trim()
			}
		}
	}
	for _, k := range l.Active() {
		// The setting is the user's, so only a file with the usual kind of name is opened.
		if name := k.Text("resolvConf"); k.Complete() && k.Plan == nil && strings.Contains(path.Base(name), "resolv") {
			file := l.consult(name)
			k.LocalResolver, k.ResolverSeen = onlyLocalResolver(file), file != nil
		}
	}
}

func onlyLocalResolver(file *source.File) source.Span {
	var local source.Span
	if file == nil {
		return local
	}
	for line := range file.All().Lines() {
		if fields := strings.Fields(line.Text()); len(fields) > 1 && fields[0] == "nameserver" {
			if address, err := netip.ParseAddr(fields[1]); err != nil || !address.IsLoopback() {
				return source.Span{}
			}
			local = line.Trim()
		}
	}
	return local
}
