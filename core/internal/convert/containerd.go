package convert

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// Where each setting goes was read in containerd's own migrations (cmd/containerd/server/config
// and plugins/cri), and compared with "containerd config dump".
const (
	criTable     = "plugins/io.containerd.grpc.v1.cri"
	runtimeTable = "plugins/io.containerd.cri.v1.runtime"
	imagesTable  = "plugins/io.containerd.cri.v1.images"
	serverPrefix = "plugins/io.containerd.server.v1."
)

// Containerd takes a file one schema up or down, towards the one that a containerd reads natively.
// In a file that is there already, it changes only what differs between versions of one schema.
func Containerd(file *source.File, target catalog.Containerd) (*Result, error) {
	e := newEditor(file, tree.TOML)
	if e.err != nil {
		return nil, e.err
	}
	d := e.document(0)
	from := max(cri.SchemaOf(d.doc()), 1)
	if d.fitCNIFolders(target); from == target.Schema() {
		return e.result()
	}
	to, reason := from+1, "It is the next schema on the way to containerd "+target.String()+"'s own."
	if from > target.Schema() {
		to, reason = from-1, "containerd "+target.String()+" does not read schema "+strconv.Itoa(int(from))+"."
	} else if to == target.Schema() {
		reason = "It is the native schema of containerd " + target.String() + "."
	}
	if to == catalog.PortableSchema && from < to {
		reason = "Schema 1 is deprecated, and every containerd from 1.3 reads schema 2."
	}
	e.reason = "containerd's schema " + strconv.Itoa(int(to)) + " has it there."
	d.note("version", "Set version = "+strconv.Itoa(int(to)), reason)
	d.apply(edit.Set(d.doc(), int(to), "version"))
	switch [2]catalog.Schema{from, to} {
	case [2]catalog.Schema{1, 2}:
		d.spellOutPlugins()
	case [2]catalog.Schema{2, 3}:
		d.splitCRI()
		d.fitCNIFolders(target)
	case [2]catalog.Schema{3, 2}:
		d.joinCRI()
	case [2]catalog.Schema{3, 4}:
		d.serversToPlugins()
	case [2]catalog.Schema{4, 3}:
		d.moveBack(cri.ServerMoves())
		d.drop(serverPrefix+"grpc-tcp", "Up to schema 3, the TCP server has the gRPC socket's limits.")
	}
	return e.result()
}

// fitCNIFolders writes the plugins' folder in the key that a containerd reads: 2.0 ignores
// bin_dirs, and 2.4 ignores bin_dir.
func (d document) fitCNIFolders(target catalog.Containerd) {
	const dir, dirs = runtimeTable + "/cni/bin_dir", runtimeTable + "/cni/bin_dirs"
	folder, list := d.get(dir).Text(), d.get(dirs)
	first := list.Get("0").Text()
	switch {
	case target.HasBinDirs() && folder != "" && (first == "" || len(list.Items) == 1 && first == choice.DefaultCNIBinDir):
		d.note(dir, "Write cni.bin_dir as the list bin_dirs", "It takes the place of bin_dir in containerd "+target.String()+".")
		d.delete(dirs)
		d.carry(dir, d, dirs)
		d.apply(edit.Set(d.doc(), []string{folder}, keys(dirs)...))
	case !target.HasBinDirs() && first != "" && folder == "":
		d.note(dirs, "Write the first of cni.bin_dirs as bin_dir", "containerd "+target.String()+" looks in one folder.").Lost = len(list.Items) > 1
		d.delete(dir)
		d.carry(dirs, d, dir)
		d.set(dir, first)
	}
}

func (d document) spellOutPlugins() {
	for _, plugin := range d.children("plugins") {
		if full := cri.FullName(plugin); full != plugin {
			d.move(below("plugins", plugin), below("plugins", full))
		}
	}
	for _, list := range []string{"disabled_plugins", "required_plugins"} {
		for i := 0; d.err == nil && d.get(list+"/"+strconv.Itoa(i)) != nil; i++ {
			item := list + "/" + strconv.Itoa(i)
			if plugin := d.get(item).Text(); cri.FullName(plugin) != plugin {
				d.apply(edit.Set(d.doc(), cri.FullName(plugin), keys(item)...))
				d.note(list, "Write "+plugin+" as "+cri.FullName(plugin)+" in "+list, "From schema 2 a plugin goes by its full name.")
			}
		}
	}
}

// pluginMoves are the pairs of paths that still differ once each key is in its tableFor.
func pluginMoves() []string {
	return append([]string{
		criTable + "/sandbox_image", imagesTable + "/pinned_images/sandbox",
		runtimeTable + "/containerd/snapshotter", imagesTable + "/snapshotter",
		runtimeTable + "/containerd/disable_snapshot_annotations", imagesTable + "/disable_snapshot_annotations",
		runtimeTable + "/containerd/discard_unpacked_layers", imagesTable + "/discard_unpacked_layers",
	}, cri.RenamedPlugins()...)
}

// tableFor returns the table that a key of the CRI plugin has in schema 3.
func tableFor(key string) string {
	if key == "sandbox_image" {
		return criTable // It changes its name too, so it is among the pluginMoves.
	}
	return "plugins/" + cri.Place(catalog.NewestSchema, key)[1]
}

func (d document) splitCRI() {
	d.dropWhatContainerd2Lacks()
	for _, handler := range d.children(criTable + "/containerd/runtimes") {
		table := below(criTable+"/containerd/runtimes", handler)
		d.move(table+"/sandbox_mode", table+"/sandboxer")
	}
	d.carryAll(criTable, tableFor)
	d.move(pluginMoves()...)
	const schedCore = "plugins/io.containerd.runtime.v2.task/sched_core"
	if !isZero(d.get(schedCore)) {
		d.replace(schedCore, []string{"SCHED_CORE=1"}, "plugins/io.containerd.shim.v1.manager/env")
	}
	d.drop(schedCore, "It is off, and schema 3 has no such key.")
}

// carryAll moves each key of a table to the table that is named for it, with a note for each table.
func (d document) carryAll(from string, tableFor func(key string) string) {
	var tables []string
	moved := map[string][]string{}
	// Subtables go first and keep their places, so that the plain keys find theirs above them.
	isTable := func(key string) bool { return d.get(below(from, key)).Kind == tree.Map }
	plain := slices.DeleteFunc(d.children(from), isTable)
	for _, key := range append(slices.DeleteFunc(d.children(from), func(key string) bool { return !isTable(key) }), plain...) {
		if to := tableFor(key); to != from && d.carry(below(from, key), d, below(to, key)) {
			if moved[to] = append(moved[to], key); len(moved[to]) == 1 {
				tables = append(tables, to)
			}
		}
	}
	for _, to := range tables {
		d.note(below(from, moved[to][0]), "Move "+strings.Join(moved[to], ", ")+" to "+shown(to), "")
	}
	d.tidy(from)
}

func (d document) dropWhatContainerd2Lacks() {
	const gone = "containerd 2 has no such setting."
	handlers := criTable + "/containerd/runtimes"
	for _, legacy := range [][2]string{{"default", "default_runtime"}, {"untrusted", "untrusted_workload_runtime"}} {
		name, old := legacy[0], criTable+"/containerd/"+legacy[1]
		// containerd 1.x makes a handler of this name out of the table, if that has a type.
		if d.get(old+"/runtime_type").Text() != "" {
			d.markDropped(old)
			d.move(old, below(handlers, name))
			if name == "default" {
				d.set(criTable+"/containerd/default_runtime_name", name)
			}
		}
		d.drop(old, gone)
	}
	for _, handler := range d.children(handlers) {
		table := below(handlers, handler)
		if kind := d.get(table + "/runtime_type").Text(); kind == catalog.LegacyRuntimeType || kind == "io.containerd.runc.v1" {
			d.set(table+"/runtime_type", catalog.RuncType)
			d.note(table+"/runtime_type", "Change the runtime_type of "+handler+" to "+catalog.RuncType, "containerd 2 has no "+kind+".")
			d.markDropped(table + "/runtime_engine")
			d.markDropped(table + "/runtime_root")
			d.moveOr(table+"/runtime_engine", table+"/options/BinaryName", "")
			d.moveOr(table+"/runtime_root", table+"/options/Root", "")
			if kind == catalog.LegacyRuntimeType && !isZero(d.get(criTable+"/containerd/no_pivot")) {
				d.set(table+"/options/NoPivotRoot", true)
			}
		}
		if !isZero(d.get(criTable+"/systemd_cgroup")) && d.get(table+"/runtime_type").Text() == catalog.RuncType && d.get(table+"/options/SystemdCgroup") == nil {
			d.set(table+"/options/SystemdCgroup", true)
		}
		d.drop(table+"/runtime_engine", gone)
		d.drop(table+"/runtime_root", gone)
	}
	if d.get(criTable+"/systemd_cgroup") != nil {
		d.note(criTable+"/systemd_cgroup", "Remove systemd_cgroup", "containerd 2 reads only SystemdCgroup in each handler's options, which takes its place.")
		d.delete(criTable + "/systemd_cgroup")
	}
	d.drop(criTable+"/containerd/no_pivot", gone)
	// Where it is on it stays, as an error that a person must decide on.
	if isZero(d.get(criTable + "/disable_cgroup")) {
		d.drop(criTable+"/disable_cgroup", gone)
	}
	d.drop("plugins/io.containerd.runtime.v1.linux", "containerd 2 has no such plugin.")
	d.drop("plugins/io.containerd.snapshotter.v1.aufs", "containerd 2 has no such plugin.")
}

func (d document) joinCRI() {
	for _, handler := range d.children(runtimeTable + "/containerd/runtimes") {
		table := below(runtimeTable+"/containerd/runtimes", handler)
		d.move(table+"/sandboxer", table+"/sandbox_mode")
	}
	d.drop(runtimeTable+"/stats_collect_period", "In schema 2 that name is the image plugin's setting, which is a number.")
	toCRI := func(string) string { return criTable }
	d.moveBack(pluginMoves())
	d.carryAll(runtimeTable, toCRI)
	d.drop(imagesTable+"/pinned_images", "containerd 1.x pins only the sandbox image.")
	d.carryAll(imagesTable, toCRI)
}

func (d document) serversToPlugins() {
	// Up to schema 3, these follow the gRPC socket's settings unless they have their own.
	if address := d.get("grpc/address").Text(); address != "" && isZero(d.get("ttrpc/address")) {
		d.set("ttrpc/address", address+".ttrpc")
		for _, id := range []string{"uid", "gid"} {
			if isZero(d.get("ttrpc/"+id)) && !isZero(d.get("grpc/"+id)) {
				d.set("ttrpc/"+id, d.get("grpc/"+id).Value())
			}
		}
	}
	for _, limit := range []string{"max_recv_message_size", "max_send_message_size"} {
		if !isZero(d.get("grpc/tcp_address")) && !isZero(d.get("grpc/"+limit)) {
			d.set(serverPrefix+"grpc-tcp/"+limit, d.get("grpc/"+limit).Value())
		}
	}
	for pair := range slices.Chunk(cri.ServerMoves(), 2) {
		// An empty string meant the default, and would now replace it.
		if value := d.get(pair[0]); isZero(value) && (value == nil || value.Kind == tree.String || strings.Contains(pair[0], "size")) {
			d.drop(pair[0], "It is empty.")
		}
		d.move(pair...)
	}
}
