package containerd

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

// Measured are the releases whose keys are in the catalog.
var Measured = []string{"1.6", "1.7", "2.0", "2.2", "2.3", "2.4"}

// AnyKey names the entry that [EveryKey] gives each map of tables.
const AnyKey = "any-name"

// IsFreeTable reports whether a table of some name takes any keys, or passes them on to another program.
func IsFreeTable(name string) bool {
	return slices.Contains([]string{"options", "timeouts", "headers", "pinned_images", "exports", "annotations", "labels"}, name)
}

// EveryKey returns a release's whole configuration, in its own schema. A dump leaves an empty map out, so each is given an entry.
func EveryKey(version string) (map[string]any, error) {
	parsed, _ := catalog.ParseVersion(version) // Install refuses a bad one.
	schema := catalog.Containerd{Version: parsed}.Schema()
	file := strings.NewReplacer("RUNTIME", `plugins."`+schema.RuntimePlugin()+`"`, "IMAGES", `plugins."`+schema.ImagesPlugin()+`"`, "ANY", AnyKey).Replace(`
timeouts = {ANY = "1s"}
proxy_plugins.ANY = {type = "snapshot", exports = {ANY = "a"}, capabilities = ["a"]}
stream_processors.ANY = {path = "a", accepts = ["a"], args = ["a"], env = ["a"]}
[RUNTIME.containerd.runtimes.ANY]
runtime_type = "a"
options = {ANY = "a"}
[IMAGES.registry]
mirrors.ANY.endpoint = ["a"]
configs.ANY = {auth = {username = "a"}, tls = {ca_file = "a"}}
auths.ANY.username = "a"
headers.ANY = ["a"]
[IMAGES.runtime_platforms.ANY]
platform = "linux"
[[plugins."io.containerd.transfer.v1.local".unpack_config]]
platform = "linux"
`)
	if schema < 3 {
		file, _, _ = strings.Cut(file, `[plugins."`+schema.ImagesPlugin()+`".runtime_platforms`)
	}
	dump, err := DumpFiles(version, map[string]string{catalog.ContainerdPath: fmt.Sprintf("version = %d%s", schema, file)})
	if err != nil {
		return nil, err
	} else if dump.Refused {
		return nil, errors.New(dump.Stderr)
	}
	return dump.Config, nil
}
