package cri

import (
	"slices"
	"strings"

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
