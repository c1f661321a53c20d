package guide

import (
	"fmt"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/quote"
	"github.com/kgen-project/kgen/core/internal/render"
)

func (w writer) installRuntime() Step {
	text, apt, dnf, apk := "", "containerd", "containerd", "containerd"
	switch w.Runtime {
	case choice.CRIO:
		apt, dnf, apk = "cri-o", "cri-o", "cri-o"
		text = "Most distributions need CRI-O's own repository for " + w.Release.String() + " first: see [cri-o/packaging](https://github.com/cri-o/packaging)."
	case choice.Docker:
		apt, dnf, apk = "docker.io", "moby-engine", "docker"
		text = If(w.p.UsesCRIDockerd(), "Then install `/usr/bin/cri-dockerd`"+If(!w.openRC(), " and its units")+
			" from [its releases](https://github.com/Mirantis/cri-dockerd/releases), as few distributions package it.")
		if gate := w.Release.Gate("ExtendWebSocketsToKubelet"); gate != nil && gate.Default && !gate.Locked {
			text += " If `kubectl exec` then fails, try `--set featureGates." + gate.Name + "=false`, as Kubespray does for cri-dockerd."
		}
	}
	command := "if command -v apt-get >/dev/null; then\n  apt-get update && apt-get install -y " + apt + "\nelse\n  dnf install -y " + dnf + "\nfi"
	if w.openRC() {
		command = "apk add " + apk
	}
	return Step{
		Title:  "Install the runtime",
		Do:     Join(Sentences("Install "+w.runtimeName()+", unless the node has it.", text), Sh(command)),
		Verify: Test(w.Runtime.Program()+" --version", If(w.p.UsesCRIDockerd(), "cri-dockerd --version")),
		Back:   "remove the package.",
	}
}

func (w writer) configureRuntime() Step {
	files := render.RuntimeFiles(w.p)
	services := w.RuntimeServices()
	driver := string(w.p.CgroupDriver)
	start := Lines(w.Restart(services...), w.Enable(services...))
	step := Step{Title: "Configure the runtime"}
	undo := func(path string) string {
		return "if [ -e " + path + BackupSuffix + " ]; then\n  " + Restore(path) + "\nelif cmp -s " + files[0].Name + " " + path + "; then\n  rm " + path + "\nfi"
	}
	switch w.Runtime {
	case choice.CRIO:
		step.Do = Join("The file is a drop-in, which CRI-O reads after its others.", Sh(create(files), start))
		step.Verify = Test(created(files), `crio config 2>/dev/null | grep 'cgroup_manager = "`+driver+`"'`, w.Running(services...))
		step.Back = Sh(remove(files), w.Restart(services...))
	case choice.Docker:
		step.Do = Join("If the node has a `daemon.json`, this adds the cgroup driver to it and keeps the rest. Restarting Docker stops its containers.",
			Sh(mergeDocker(driver), create(files[1:]), start))
		step.Verify = Test("docker info --format '{{.CgroupDriver}}' | grep -x "+driver, w.Running(services...))
		step.Back = Sh(undo(catalog.DockerPath), remove(files[1:]), w.Restart("docker"))
	default:
		systemd := w.p.CgroupDriver == choice.DriverSystemd
		step.Do = Join("If the node has a `config.toml`, this edits the bundle's keys into it, in that file's own schema, and keeps the rest: mirrors, GPU handlers, comments. "+
			"It also turns the CRI on, which Docker's containerd package ships turned off. "+
			"Do not use `imports` instead: on containerd 1.x, an imported snippet wipes the main file's CRI settings.",
			Sh(w.mergeContainerd(), start))
		step.Verify = Join(Test(
			fmt.Sprintf("containerd config dump | grep 'SystemdCgroup = %t'", systemd),
			fmt.Sprintf(`test "$(containerd config dump | grep -ci 'SystemdCgroup = %t')" = 0`, !systemd),
			"containerd config dump | grep -F "+quote.Shell(w.p.PauseImage),
			w.Running(services...)),
			"If it fails, an imported file has overridden a value, or containerd 2 is ignoring a file that has no `version` line. `kgen migrate --root / --kubernetes "+w.Release.String()+"` repairs both.")
		step.Back = Sh(undo(catalog.ContainerdPath), w.Restart(services...))
	}
	return step
}

// setKey is a shell function that sets one key of one TOML table in the file $new.
const setKey = `  set_key() {
    awk -v table="[$1]" -v key="$2" -v line="  $2 = $3" '
      /^[ \t]*\[/ {
        name = $0; sub(/#.*/, "", name); gsub(/[ \t\r]/, "", name); gsub("\047", "\"", name)
        inside = (name == table)
        if (inside) { print; print line; found = 1; next }
      }
      inside && tolower($0) ~ "^[ \t]*" tolower(key) "[ \t]*=" { next }
      { print }
      END { if (!found) print "\n" table "\n" line }' "$new" >"$new.tmp" && mv "$new.tmp" "$new"
  }`

// schemaCase returns the branch of a shell case that names one schema's tables.
func schemaCase(pattern string, schema catalog.Schema) string {
	sandbox := schema.SandboxImageKey()
	return "    " + pattern + ") cri=" + quote.Shell(render.TOMLTable("plugins", schema.RuntimePlugin())) +
		" images=" + quote.Shell(render.TOMLTable(sandbox[:len(sandbox)-1]...)) + " pause=" + sandbox[len(sandbox)-1] + " ;;"
}

func (w writer) mergeContainerd() string {
	systemd := fmt.Sprint(w.p.CgroupDriver == choice.DriverSystemd)
	folder := quote.Double(w.p.CNIBinDir)
	return Lines(
		"config="+catalog.ContainerdPath+" new=containerd-merged.toml",
		`if [ ! -e "$config" ]; then
  install -D -m 644 `+render.ContainerdName+` "$config"
else
  [ -e "$config`+BackupSuffix+`" ] || cp -p "$config" "$config`+BackupSuffix+`"`,
		setKey,
		`  {
    grep -qE '^[[:space:]]*(version[[:space:]]*=|\[)' "$config" || echo 'version = 2'
    sed -E '/^[[:space:]]*disabled_plugins/s/.(io\.containerd\.grpc\.v1\.)?cri["'\''],? *//' "$config"
  } >"$new"
  case $(sed -nE 's/^[[:space:]]*version[[:space:]]*=[[:space:]]*([0-9]).*/\1/p' "$new") in`,
		schemaCase("'' | 1", 1), schemaCase("2", catalog.PortableSchema), schemaCase("*", catalog.NewestSchema),
		`  esac
  set_key "$images" "$pause" `+quote.Shell(quote.Double(w.p.PauseImage))+`
  set_key "$cri.containerd.runtimes.runc" runtime_type `+quote.Shell(quote.Double(catalog.RuncType))+`
  # Each handler has its own options, and all must use the one driver.
  handlers=$(sed -nE 's/^[[:space:]]*\[.*\.runtimes\.([A-Za-z0-9_-]+)\.options\].*/\1/p' "$new" | grep -E 'runc|crun|nvidia' || true)
  for handler in runc $handlers; do
    set_key "$cri.containerd.runtimes.$handler.options" SystemdCgroup `+systemd+`
  done
  if [ "$pause" != sandbox ] || ! containerd config default | grep -q bin_dirs; then
    set_key "$cri.cni" bin_dir `+quote.Shell(folder)+`
  elif ! grep -F `+w.p.CNIBinDir+` "$new" | grep -qv 'bin_dir '; then
    sed -i '/^[[:space:]]*bin_dir[[:space:]]*=/d' "$new"
    set_key "$cri.cni" bin_dirs `+quote.Shell("["+folder+"]")+`
  fi
  containerd --config "$new" config dump >/dev/null && cat "$new" >"$config"
fi`)
}

func mergeDocker(driver string) string {
	option := "native.cgroupdriver=" + driver
	return strings.NewReplacer("OPTION", option, "SUFFIX", BackupSuffix).Replace(`config=` + catalog.DockerPath + `
if [ ! -s "$config" ]; then
  install -D -m 644 ` + render.DockerName + ` "$config"
else
  [ -e "$configSUFFIX" ] || cp -p "$config" "$configSUFFIX"
  case $(tr -d ' \t\r\n' <"$config") in
    *native.cgroupdriver=*) sed -i 's/native\.cgroupdriver=[a-z]*/OPTION/' "$config" ;;
    *'"exec-opts":[]'*) sed -i 's/"exec-opts" *: *\[/&"OPTION"/' "$config" ;;
    *'"exec-opts"'*) sed -i 's/"exec-opts" *: *\[/&"OPTION", /' "$config" ;;
    '{}') sed -i 's/{/{"exec-opts": ["OPTION"]/' "$config" ;;
    *) awk '!added { added = sub(/[{]/, "{\n  \"exec-opts\": [\"OPTION\"],") } { print }' "$config" >docker-merged.json &&
      cat docker-merged.json >"$config" ;;
  esac
fi`)
}
