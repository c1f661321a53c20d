//go:build conformance

package check_test

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kgen-project/kgen/core/internal/service"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tools/fixture"
	"github.com/kgen-project/kgen/core/internal/tools/need"
)

// systemd's environment.d generator has the parser of EnvironmentFile=, and prints what it read.
func TestSystemdReadsEnvFilesAsKgenDoes(t *testing.T) {
	const generator = "/usr/lib/systemd/user-environment-generators/30-systemd-environment-d-generator"
	need.Program(t, generator, "install systemd")
	pieces := []string{"--a=b", " ", " ", `"`, `"`, "'", `\"`, "\\\n", "#", ";", "<5%", "=", "\t", "x"}
	random := rand.New(rand.NewPCG(3, 4))
	for range 150 {
		text := []string{"A=", "A = ", " A=", "export A=", "#A="}[random.IntN(5)]
		for range 1 + random.IntN(8) {
			text += pieces[random.IntN(len(pieces))]
		}
		text += "\nB=z\n"
		dir := t.TempDir()
		fixture.Write(t, filepath.Join(dir, "environment.d", "50-test.conf"), text)
		run := exec.Command("sh", "-c", `eval "$("$0" | grep -v '^PATH=')"; printf '%s\0%s' "$A" "$B"`, generator)
		run.Env = []string{"XDG_CONFIG_HOME=" + dir, "PATH=/usr/bin:/bin"}
		printed, err := run.Output()
		if err != nil {
			t.Fatal(err)
		}
		read := service.FromEnvFiles(&source.File{Text: text})
		var values []string
		for _, name := range []string{"A", "B"} {
			if values = append(values, ""); read.Lookup(name) != nil {
				values[len(values)-1] = read.Lookup(name).Text()
			}
		}
		// The generator writes control characters as escapes, which the shell leaves alone.
		actual := strings.NewReplacer(`\n`, "\n", `\t`, "\t").Replace(string(printed))
		if got := strings.Join(values, "\x00"); got != actual && !strings.Contains(got, `\`) && !strings.HasPrefix(text, "#") {
			t.Errorf("%q: systemd reads %q, and kgen %q", text, actual, got)
		}
	}
}

// With its debug log, systemd-analyze prints each assignment that systemd took from a unit.
func TestSystemdReadsAssignmentsAsKgenDoes(t *testing.T) {
	need.Program(t, "systemd-analyze", "install systemd")
	pieces := strings.Fields(`x x "a\sb" '' \\ \" \. \q \x41 \x4 \101 \0 \u00e9 \; %% %40 %z %, %_ %e 5%`)
	random := rand.New(rand.NewPCG(5, 6))
	unit, names := "[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=/bin/true\n", []string{}
	for line := range 300 {
		unit += "Environment="
		for _, letter := range []string{"A", "B", "C"} {
			names = append(names, fmt.Sprint(letter, line))
			// The dot keeps a % at the end of one piece from joining the next.
			unit += fmt.Sprintf("%s%d=%s.%s ", letter, line, pieces[random.IntN(len(pieces))], pieces[random.IntN(4)])
		}
		unit += "\n"
	}
	name := filepath.Join(t.TempDir(), "kubelet.service")
	fixture.Write(t, name, unit)
	verify := exec.Command("systemd-analyze", "verify", name)
	verify.Env = []string{"SYSTEMD_LOG_LEVEL=debug"}
	printed, _ := verify.CombinedOutput() // It fails on some complaints only.
	actual := map[string]string{}
	for _, match := range regexp.MustCompile(`(?m)^\s+Environment: (\w+)=(.*)$`).FindAllStringSubmatch(string(printed), -1) {
		actual[match[1]] = match[2]
	}
	read := service.FromSystemd(service.Unit{Files: []*source.File{{Text: unit}}})
	for _, name := range names {
		value, isSet := actual[name]
		if v := read.Lookup(name); isSet != (v != nil) || isSet && v.Text() != value {
			t.Errorf("%s: systemd reads %q (%t), and kgen %+v", name, value, isSet, v)
		}
	}
	if len(actual) < len(names)/4 || len(actual) > len(names)*3/4 {
		t.Errorf("systemd took %d of %d assignments", len(actual), len(names))
	}
}

func TestSystemdComplainsWhereKgenDoes(t *testing.T) {
	need.Program(t, "systemd-analyze", "install systemd")
	for _, dropIn := range []string{
		"[Service]\nEnvironment=\"A=--a --b\" B=--c\n",
		"[Service]\nEnvironment=A=\"--a --b\"\n",
		"[Service]\nEnvironment=A=--a --b\n",
		"[Service]\nEnvironment=\"A=--a --b\n",
		"[Service]\nEnvironment=\"A=--eviction-hard=nodefs.available<10%,imagefs.available<15%\"\n",
		"[Service]\nExecStart=\nExecStart=/bin/true --a=%z\n",
		"[Service]\nExecStart=\nExecStart=/bin/true --a=%H \\x41\n",
		"[Service]\nenvironment=A=--a\n",
		"Environment=A=--a\n",
		"[Unit]\nEnvironment=A=--a\n",
		"[Service]\nExecStart=/bin/true --a\n",
		"[Service]\nExecStart=\nExecStart=/bin/true --a\n",
		"[Service]\r\nExecStart=\r\nExecStart=/bin/true \\\r\n  --a=b\r\n",
		"\ufeff[Service]\nExecStart=\nExecStart=/bin/true \\\n# why\n  --a=b\n",
		"[Service]\nExecStart=\nExecStart=/bin/true\n  --a=b\n",
		"[Service]\nExecStart=\nExecStart=/bin/true \\ \n  --a=b\n",
		"[Service]\nExecStart=\nExecStart=/bin/true \\\n\n  --a=b\n",
	} {
		const unit = "[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=/bin/true\n"
		name := filepath.Join(t.TempDir(), "kubelet.service")
		fixture.Write(t, name, unit)
		fixture.Write(t, name+".d/20-test.conf", dropIn)
		printed, _ := exec.Command("systemd-analyze", "verify", name).CombinedOutput() // It fails on some complaints only.
		read := service.FromSystemd(service.Unit{Files: []*source.File{{Text: unit}, source.Decode("", "", []byte(dropIn))}})
		if complains := strings.Contains(string(printed), "kubelet.service"); complains != (len(read.Faults) > 0) {
			t.Errorf("%q: systemd says %q, and kgen has %d faults", dropIn, printed, len(read.Faults))
		}
	}
}
