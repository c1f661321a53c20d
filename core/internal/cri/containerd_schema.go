package cri

import (
	"slices"
	"strings"
	"sync"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// The schemas by the names that they give the CRI's tables.
const (
	shortNames = catalog.Schema(1)
	longNames  = catalog.PortableSchema
	splitNames = catalog.Schema(3)
)

// SchemaOf returns a file's version line, or 0.
func SchemaOf(doc *tree.Doc) catalog.Schema {
	if node := doc.Root.Get("version"); node != nil {
		version, _ := node.Scalar.(int64)
		return catalog.Schema(version)
	}
	return 0
}

// ImpliedSchema returns the schema that a file's table names belong to.
func ImpliedSchema(doc *tree.Doc) catalog.Schema {
	switch plugins := doc.Root.Get("plugins"); {
	case plugins.Get(splitNames.RuntimePlugin()) != nil || plugins.Get(splitNames.ImagesPlugin()) != nil:
		return splitNames
	case plugins.Get(longNames.CRIPlugin()) != nil:
		return longNames
	}
	return 0
}

// Place returns the keys of a setting in a schema. The path is below the CRI's table in schema 2.
func Place(schema catalog.Schema, path ...string) []string {
	plugin := schema.RuntimePlugin()
	switch {
	case schema < splitNames:
	case path[0] == "sandbox_image":
		return schema.SandboxImageKey()
	case len(path) == 2 && path[0] == "containerd" && isImagesKey(path[1]):
		plugin, path = schema.ImagesPlugin(), path[1:]
	case isImagesKey(path[0]):
		plugin = schema.ImagesPlugin()
	case IsServerKey(path[0]):
		plugin = schema.CRIPlugin()
	}
	return append([]string{"plugins", plugin}, path...)
}

func isImagesKey(key string) bool {
	return slices.Contains([]string{
		"registry", "pinned_images", "snapshotter", "disable_snapshot_annotations", "discard_unpacked_layers", "image_decryption",
		"max_concurrent_downloads", "image_pull_progress_timeout", "image_pull_with_sync_fs", "stats_collect_period",
		"use_local_image_pull", "runtime_platforms", "concurrent_layer_fetch_buffer",
	}, key)
}

// IsServerKey reports whether a key stays in the CRI service's own table after schema 2.
func IsServerKey(key string) bool {
	return key == "disable_tcp_service" || key == "enable_tls_streaming" || key == "x509_key_pair_streaming" || strings.HasPrefix(key, "stream_")
}

// FullName returns the name that a plugin has from schema 2.
func FullName(plugin string) string {
	kind := "grpc.v1"
	switch plugin {
	case "cgroups":
		kind = "monitor.v1"
	case "linux":
		kind = "runtime.v1"
	case "task":
		kind = "runtime.v2"
	case "scheduler":
		kind = "gc.v1"
	case "bolt":
		kind = "metadata.v1"
	case "opt", "restart", "tracing":
		kind = "internal.v1"
	case "otlp":
		kind = "tracing.processor.v1"
	case "aufs", "btrfs", "devmapper", "native", "overlayfs", "zfs":
		kind = "snapshotter.v1"
	}
	if strings.HasSuffix(plugin, "-service") {
		kind = "service.v1"
	}
	if strings.Contains(plugin, ".") {
		return plugin
	}
	return "io.containerd." + kind + "." + plugin
}

// RenamedPlugins returns the pairs of paths, with a slash between keys, of the plugins that schema 3 renames.
func RenamedPlugins() []string {
	return []string{
		"plugins/io.containerd.monitor.v1.cgroups", "plugins/io.containerd.monitor.task.v1.cgroups",
		"plugins/io.containerd.internal.v1.restart", "plugins/io.containerd.monitor.container.v1.restart",
	}
}

// movedPaths returns the pairs of both [RenamedPlugins] and [ServerMoves]. They are asked for at every key of a file.
var movedPaths = sync.OnceValue(func() []string { return append(RenamedPlugins(), ServerMoves()...) })

// ServerMoves returns the pairs of paths, with a slash between keys, that differ between schemas 3 and 4.
func ServerMoves() []string {
	const serverPrefix = "plugins/io.containerd.server.v1."
	pairs := []string{"metrics/grpc_histogram", "plugins/io.containerd.metrics.v1.grpc-prometheus/grpc_histogram"}
	for _, key := range []string{"address", "tls_ca", "tls_cert", "tls_key", "tls_common_name"} {
		pairs = append(pairs, "grpc/tcp_"+key, serverPrefix+"grpc-tcp/"+key)
	}
	for _, path := range []string{
		"grpc/address", "grpc/uid", "grpc/gid", "grpc/max_recv_message_size", "grpc/max_send_message_size",
		"ttrpc/address", "ttrpc/uid", "ttrpc/gid", "debug/address", "debug/uid", "debug/gid", "metrics/address",
	} {
		pairs = append(pairs, path, serverPrefix+path)
	}
	return pairs
}
