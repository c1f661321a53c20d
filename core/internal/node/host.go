package node

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/host"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// Host is what the node's other files say: those of its boot, its pod network and its tools.
type Host struct {
	// SwapEntry is the line of /etc/fstab that turns swap on, Zram the device of zram-generator's that does, and SwapUnit the enabled unit.
	SwapEntry, Zram, SwapUnit source.Span
	Sysctls                   host.Sysctls
	// UnappliedSysctls are those in files that nothing reads at boot.
	UnappliedSysctls host.Sysctls
	// LiveSysctls are the values of a running kernel, for the parameters that a rule is about.
	LiveSysctls map[string]host.Assignment
	// ModuleFiles name the modules that are loaded at boot. LogindFiles are logind's drop-ins, if the kubelet asks it for time.
	ModuleFiles, LogindFiles []*source.File
	// Networks has the files of each folder of CNI networks, in order.
	Networks map[string][]HostDoc
	Crictl   HostDoc
}

// A HostDoc is a YAML or JSON file of the host's. It has a Doc, or the Error that says why not.
type HostDoc struct {
	File *source.File
	*tree.Doc
	Error *source.Error
}

const (
	sysctlConf = "/etc/sysctl.conf"
	// sysctlConfLink is how systemd comes to read sysctlConf.
	sysctlConfLink = "/etc/sysctl.d/99-sysctl.conf"
	crictlPath     = "/etc/crictl.yaml"
)

// systemdBases are the folders that systemd's programs take drop-ins from, the strongest first.
var systemdBases = []string{"/etc", "/run", "/usr/local/lib", "/usr/lib", "/lib"}

func (l *loader) readHost() {
	if !l.IsRoot && l.looseHostFiles == nil {
		return
	}
	l.readSwap()
	l.readKernel()
	// A distribution has its own folder of networks, and its own crictl.
	if l.Setup == nil {
		l.readNetworks()
		l.Crictl = l.consultDoc(crictlPath, tree.YAML)
	}
	for _, k := range l.Active() {
		if k.Plan == nil {
			l.readBesideKubelet(k)
		}
	}
	for _, nodePath := range slices.Sorted(maps.Keys(l.looseHostFiles)) {
		if file := l.looseHostFiles[nodePath]; !slices.Contains(l.Consulted, file) && !isGenerated(file) {
			l.notUsed(file, "none of the other files leads to it", false)
		}
	}
}

func (l *loader) readSwap() {
	if fstab := l.consult(catalog.FstabPath); fstab != nil {
		l.SwapEntry = host.SwapEntry(fstab)
	}
	if l.Facts.Init == choice.OpenRC {
		return
	}
	// Unlike systemd's own programs, zram-generator puts /run before /etc.
	bases := []string{"/run", "/etc", "/usr/local/lib", "/usr/lib"}
	var files []*source.File
	for _, base := range bases {
		if files == nil {
			files = l.consultAll(base + "/systemd/zram-generator.conf")
		}
	}
	files = append(files, l.dropIns("/systemd/zram-generator.conf.d", bases)...)
	if len(files) > 0 && (!l.Facts.Live || l.Exists("/usr/lib/systemd/system-generators/zram-generator")) {
		l.Zram = host.ZramSwap(files)
	}
	for _, target := range []string{"swap", "multi-user"} {
		dir := "/etc/systemd/system/" + target + ".target.wants"
		for _, name := range l.Names(dir) {
			if host.IsSwapUnit(name) && !l.isMasked(name) {
				l.SwapUnit = placeOf(nameOf(path.Join(dir, name)))
			}
		}
	}
}

// isMasked reports whether a unit is empty, or a link to /dev/null.
func (l *loader) isMasked(unit string) bool {
	file := l.consult("/etc/systemd/system/" + unit)
	return file != nil && file.Text == ""
}

func (l *loader) readKernel() {
	files, unapplied := l.dropIns("/sysctl.d", systemdBases), []*source.File(nil)
	switch {
	case slices.ContainsFunc(files, func(file *source.File) bool { return file.Path == sysctlConfLink }):
	case l.Facts.Live && l.Facts.Init == choice.Systemd:
		unapplied = l.consultAll(sysctlConf)
	default:
		files = append(files, l.consultAll(sysctlConf)...)
	}
	for _, name := range l.hostNames("/etc/sysctl.d") {
		if path.Ext(name) != ".conf" && !strings.HasPrefix(name, "README") && !strings.HasSuffix(name, "/") && !IsBackup(name) && !SaysParked(name) {
			unapplied = append(unapplied, l.consultAll("/etc/sysctl.d/"+name)...)
		}
	}
	l.Sysctls, l.UnappliedSysctls = host.ReadSysctls(files...), host.ReadSysctls(unapplied...)
	l.ModuleFiles = append(l.dropIns("/modules-load.d", systemdBases), l.consultAll("/etc/modules")...)

	l.LiveSysctls = map[string]host.Assignment{}
	names := []string{host.IPForward, host.BridgeFilter}
	for _, wanted := range catalog.ProtectedSysctls() {
		names = append(names, wanted[0])
	}
	// An edit is judged by what it leaves for the next boot: its own commands change the running kernel.
	for _, name := range names {
		if file, _ := l.sources.Open(host.ProcPath(name)); file != nil && !l.Facts.ChoicesAreMet {
			l.LiveSysctls[name] = host.Assignment{Key: name, Value: strings.TrimSpace(file.Text), At: file.All().Trim()}
		}
	}
}

// readBesideKubelet reads the files that a kubelet's settings lead to.
func (l *loader) readBesideKubelet(k *Kubelet) {
	// The setting is the user's, so only a file with the usual kind of name is opened.
	if name := k.Text("resolvConf"); k.Complete() && strings.Contains(path.Base(name), "resolv") {
		if file := l.consult(name); file != nil {
			k.Resolver = host.ReadResolver(file)
		}
	}
	k.CPUState = l.consultDoc(k.RootDir()+"/"+kubelet.CPUManager.StateFile, tree.JSON).Doc
	k.MemoryState = l.consultDoc(k.RootDir()+"/"+kubelet.MemoryManager.StateFile, tree.JSON).Doc
	if k.ShutdownPeriod() > 0 && l.Facts.Init != choice.OpenRC {
		l.LogindFiles = l.dropIns("/systemd/logind.conf.d", systemdBases)
	}
	config := k.Flag("image-credential-provider-config").Text()
	paths := []string{config}
	if config != "" && l.sources.isFolder(config) {
		paths = l.withExtensions(config, ".json", ".yaml", ".yml")
	}
	for _, nodePath := range paths {
		if doc := l.consultDoc(nodePath, tree.YAML); doc.File != nil {
			k.Providers = append(k.Providers, doc)
		}
	}
}

// readNetworks reads the runtime's folder of CNI networks, and the usual one.
func (l *loader) readNetworks() {
	dirs := []string{cri.CNIConfDir}
	for _, r := range l.Runtimes {
		dirs = append(dirs, r.CNI().ConfDir)
	}
	l.Networks = map[string][]HostDoc{}
	for _, dir := range dirs {
		if _, isRead := l.Networks[dir]; isRead {
			continue
		}
		l.Networks[dir] = nil
		for _, nodePath := range l.withExtensions(dir, ".conf", ".conflist", ".json") {
			if doc := l.consultDoc(nodePath, tree.JSON); doc.File != nil {
				l.Networks[dir] = append(l.Networks[dir], doc)
			}
		}
	}
}
