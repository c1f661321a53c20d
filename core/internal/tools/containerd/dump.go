package containerd

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

// A Dump is the answer of `containerd config dump`.
type Dump struct {
	// Refused is set when containerd would not load the files; Stderr then says why.
	Refused bool
	Stderr  string
	// Config is the whole configuration, with defaults, in the release's newest schema.
	Config map[string]any
}

// DefaultConfig returns what `containerd config default` prints.
func DefaultConfig(version string) (string, error) {
	bin, err := Install(version)
	if err != nil {
		return "", err
	}
	text, err := exec.Command(filepath.Join(bin, "containerd"), "config", "default").Output()
	return string(text), err
}

// DumpFiles asks a release about catalog.ContainerdPath and its imports, given by their paths under /etc.
// They stand in for /etc in a mount namespace, so absolute imports work as on a node.
func DumpFiles(version string, files map[string]string) (*Dump, error) {
	bin, err := Install(version)
	if err != nil {
		return nil, err
	}
	root, err := os.MkdirTemp("", "kgen-etc-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(root)
	if err := writeFiles(root, files); err != nil {
		return nil, err
	}

	var stdout, stderr bytes.Buffer
	cmd := exec.Command("unshare", "--map-root-user", "--mount", "--net", "sh", "-c",
		`mkdir -p "$1/etc" && mount --bind "$1/etc" /etc && cd / && echo "# ready" && exec "$2" --config "$3" config dump`,
		"sh", root, filepath.Join(bin, "containerd"), catalog.ContainerdPath)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err = cmd.Run()
	if !strings.HasPrefix(stdout.String(), "# ready") {
		return nil, errors.Join(fmt.Errorf("no namespace for containerd: %s", &stderr), err)
	}
	dump := &Dump{Refused: err != nil, Stderr: stderr.String()}
	if dump.Refused {
		return dump, nil
	}
	return dump, toml.Unmarshal(stdout.Bytes(), &dump.Config)
}

func writeFiles(root string, files map[string]string) error {
	for path, content := range files {
		path = filepath.Join(root, filepath.Clean("/"+path))
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// UnknownKeys returns containerd's warnings about keys that it ignored. Only 2.x gives any,
// and never for a handler's options, so compare the dumped values too.
func (d *Dump) UnknownKeys() []string {
	var warnings []string
	for line := range strings.Lines(d.Stderr) {
		if strings.Contains(line, "Ignoring unknown key") {
			warnings = append(warnings, strings.TrimSpace(line))
		}
	}
	return warnings
}

// Get returns the value under the keys, or nil.
func (d *Dump) Get(keys ...string) any { return lookUp(d.Config, keys) }

// Runtime returns a setting of the CRI plugin's runtime half, wherever the release keeps it:
// Runtime("cni", "bin_dir"). With no keys, it returns the plugin's table.
func (d *Dump) Runtime(keys ...string) any { return d.cri("io.containerd.cri.v1.runtime", keys) }

// Images is Runtime for the image half: Images("registry", "config_path").
func (d *Dump) Images(keys ...string) any { return d.cri("io.containerd.cri.v1.images", keys) }

// SystemdCgroup reports whether a handler, such as "runc", uses the systemd driver.
func (d *Dump) SystemdCgroup(handler string) bool {
	return d.Runtime("containerd", "runtimes", handler, "options", "SystemdCgroup") == true
}

// SandboxImage returns the pause image.
func (d *Dump) SandboxImage() string {
	image, ok := d.Images("pinned_images", "sandbox").(string)
	if !ok {
		image, _ = d.Images("sandbox_image").(string)
	}
	return image
}

// cri goes by the dump's schema, since 1.x repeats tables that it does not use.
func (d *Dump) cri(plugin string, keys []string) any {
	if schema, _ := d.Config["version"].(int64); schema < 3 {
		plugin = "io.containerd.grpc.v1.cri"
	}
	return lookUp(d.Get("plugins", plugin), keys)
}

func lookUp(value any, keys []string) any {
	for _, key := range keys {
		table, _ := value.(map[string]any)
		value = table[key]
	}
	return value
}
