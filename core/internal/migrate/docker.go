package migrate

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/rules"
	"github.com/kgen-project/kgen/core/internal/source"
)

// carryOver gives the new runtime what Docker and dockershim were told, and lists what it cannot.
func (m *migrator) carryOver(old *node.Node, k *node.Kubelet) {
	if m.newRuntime == choice.Docker {
		m.noteForCRIDockerd(k, old.Docker.Docker)
	} else {
		m.prepareRuntimeFile()
		m.carryFlags(k, old.Docker.Docker)
		m.leftDocker = old.Docker
		repeat(m.carryOneSetting)
		m.noteWhatStaysWithDocker(old)
	}
	m.carryLogRotation(old.Docker.Docker)
}

// carryOneSetting makes one edit for a setting of Docker's, and reports whether there was one to make.
func (m *migrator) carryOneSetting() bool {
	for _, finding := range rules.LostFromDocker(m.node, m.leftDocker) {
		if m.apply(m.describe(ruleDockershim, finding.At, finding.Fix, finding.Message), finding.Edits...) {
			return true
		}
	}
	return false
}

// withLostFromDocker adds to the last findings an error for each setting that was not carried over.
// The rules cannot see those any more, since the kubelet no longer names Docker.
func (m *migrator) withLostFromDocker(findings []rules.Finding) []rules.Finding {
	if m.leftDocker == nil {
		return findings
	}
	findings = slices.DeleteFunc(findings, func(finding rules.Finding) bool { return finding.Rule.ID == rules.DockerSettingLost })
	return append(rules.LostFromDocker(m.node, m.leftDocker), findings...)
}

func (m *migrator) noteWhatStaysWithDocker(old *node.Node) {
	name := runtimeName(m.newRuntime)
	if m.Root == nil {
		m.note(Change{
			Rule: ruleDockershim, Summary: "Look for Docker's proxy and certificates",
			Reason: "They are in its service and in " + cri.DockerCertsDir + ", which kgen reads and carries over only with --root.",
		})
	}
	for _, variable := range old.Docker.Environment {
		if variable.Name == "HTTPS_PROXY" {
			m.note(m.describe(ruleDockershim, variable.At, "Make sure that NO_PROXY covers the Services' addresses and the API server",
				name+" starts the CNI plugins, so they get its proxy, and some of them call the API server."))
		}
	}
	for _, folder := range old.Docker.Docker.CertFolders {
		m.note(Change{
			Rule: ruleDockershim, File: path.Dir(folder.Path)[1:], Summary: "Keep this folder when you remove Docker",
			Reason: "kgen copies no certificate or key, so " + name + " reads them there.",
		})
	}
	if old.DockerDoc == nil {
		return
	}
	for _, entry := range old.DockerDoc.Root.Entries {
		if entry.Key != "log-opts" && entry.Key != "exec-opts" && !rules.IsJudgedOnLeavingDocker(entry.Key) {
			summary := entry.Key + ": " + edit.Inline(entry.Value) + " no longer reaches pods"
			m.note(m.describe(ruleDockershim, entry.KeySpan, summary, "Only Docker reads daemon.json."))
		}
	}
}

const crioDropIn = cri.CRIODir + "/20-from-dockershim.conf"

func (m *migrator) prepareRuntimeFile() {
	switch {
	case m.newRuntime == choice.CRIO || len(m.node.ContainerdDocs) == 0:
		m.createRuntimeFile(ruleDockershim, crioDropIn)
	case cri.SchemaOf(m.node.ContainerdDocs[0]) < catalog.PortableSchema:
		// Docker's packages ship a file of schema 1, whose table names containerd 2 does not read.
		m.convertContainerd()
	}
}

// carryFlags hands over the pause image and the CNI folders, from the flags of the kubelet or of cri-dockerd.
func (m *migrator) carryFlags(k *node.Kubelet, docker *cri.Docker) {
	for _, name := range []string{"pod-infra-container-image", "cni-bin-dir", "cni-conf-dir"} {
		setting, ok := m.runtimeSetting(name)
		arg := k.Flag(name)
		text, at := arg.Text(), source.Span{}
		if values, words := cri.FlagValues(docker.ShimArgs, "--"+name); len(values) > 0 && !k.UsesDockershim() {
			text, at = values[len(values)-1], words[len(words)-1][0].Span
		} else if arg != nil {
			at = arg.Span
		} else if name == "cni-bin-dir" && setting.Written() {
			text, at = choice.DefaultCNIBinDir, setting.At // Where dockershim looked, whatever the package says.
		}
		if !ok || text == "" || setting.Text() == text || !setting.Written() && (text == choice.DefaultCNIBinDir || text == cri.CNIConfDir) {
			continue
		}
		var value any = text
		if strings.HasSuffix(setting.Keys[len(setting.Keys)-1], "dirs") {
			value = strings.Split(text, ",")
		}
		m.apply(m.describe(ruleDockershim, at, "Set "+describeRuntimeSetting(setting, text),
			"It is what dockershim used, as --"+name+". It is the runtime's setting now."), setting.Set(value)...)
	}
}

// carryLogRotation hands Docker's log limits to the kubelet, which rotates the logs of a CRI runtime.
func (m *migrator) carryLogRotation(docker *cri.Docker) {
	const reason = "Docker rotated container logs by daemon.json. Over the CRI the kubelet does."
	for index, k := range m.node.Kubelets {
		if k.Superseded || k.Inputs.Config == nil {
			continue
		}
		size := strings.ToUpper(docker.LogOption("max-size"))
		if number := strings.TrimRight(size, "KMG"); len(number) == len(size)-1 && !k.Setting("containerLogMaxSize").Written() {
			if _, err := strconv.ParseUint(number, 10, 32); err == nil {
				m.setField(index, ruleDockershim, "containerLogMaxSize", size+"i", reason)
			}
		}
		files, err := strconv.Atoi(docker.LogOption("max-file"))
		if err == nil && files > 1 && !k.Setting("containerLogMaxFiles").Written() {
			m.setField(index, ruleDockershim, "containerLogMaxFiles", files, reason)
		}
	}
}
