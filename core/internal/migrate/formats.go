package migrate

import (
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/convert"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/edit"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/node"
	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/tree"
)

// convertKubeadm takes a file one version towards the release's own, and reports whether there was one.
func (m *migrator) convertKubeadm() bool {
	for _, file := range m.node.Kubeadm {
		oldest := m.hop.Release.KubeadmAPI()
		for _, doc := range file.Docs {
			if slices.Contains(catalog.KubeadmAPIs(), doc.API) && !file.Embedded {
				oldest = min(oldest, doc.API)
			}
		}
		attempt := file.Source.Name + string(oldest)
		if oldest == m.hop.Release.KubeadmAPI() || m.refused[attempt] {
			continue
		}
		result, err := convert.Kubeadm(file.Source, oldest)
		if err != nil {
			m.byHand(m.describe(ruleKubeadm, file.Docs[0].At(), "Convert the file from "+string(oldest), "This kubeadm writes "+string(m.hop.Release.KubeadmAPI())+"."), err)
		} else if m.adoptConverted(ruleKubeadm, map[*source.File]*convert.Result{file.Source: result}, []*source.File{file.Source}) {
			return true
		}
		m.refused[attempt] = true
	}
	return false
}

func (m *migrator) adoptConverted(rule string, results map[*source.File]*convert.Result, order []*source.File) bool {
	var ops []edit.Op
	var changes, lost []Change
	for _, file := range order {
		ops = append(ops, edit.Replace(file.All(), results[file].Text))
		for _, note := range results[file].Notes {
			changes = append(changes, m.describe(rule, note.At, note.Summary, note.Reason))
			if note.Lost {
				lost = append(lost, changes[len(changes)-1])
			}
		}
	}
	next, err := m.after(m.state, ops...)
	if err == nil {
		if rule == ruleContainerd {
			next.targets = droppedBy(results, order)
		}
		err = m.adopt(next, changes...)
	}
	if err != nil {
		m.refused[rule] = true
		m.byHand(m.describe(rule, order[0].Span(0, 0), "Convert the file to its new format", "It is not in the format that this version writes."), err)
		return false
	}
	for _, note := range lost {
		note.Reason += " Make sure that nothing depends on it."
		m.note(note)
	}
	return true
}

// droppedBy returns what a conversion of containerd's files may change: the schema, and the keys that it gives up on purpose.
func droppedBy(results map[*source.File]*convert.Result, order []*source.File) []edit.Target {
	var targets []edit.Target
	for _, file := range order {
		for _, path := range append(results[file].Dropped, []string{"version"}) {
			targets = append(targets, edit.Target{File: file, Doc: &tree.Doc{Span: file.All()}, Path: path})
		}
	}
	return targets
}

// convertContainerd takes containerd's files one schema towards the chosen version's own. Without a
// version it only leaves schema 1, for the one that all versions read. All files go together, since
// containerd can lose settings when it merges files of different schemas.
func (m *migrator) convertContainerd() bool {
	if m.node.Facts.Runtime != choice.Containerd || m.refused[ruleContainerd] || len(m.node.Runtimes) == 0 {
		return false
	}
	target := catalog.Containerd{Version: m.node.Facts.RuntimeVersion}
	known := target.Known()
	if !known {
		target = catalog.PortableSchema.OldestContainerd()
	}
	var files []*source.File
	results := map[*source.File]*convert.Result{}
	for _, doc := range m.node.ContainerdDocs {
		schema, mainSchema := cri.SchemaOf(doc), cri.SchemaOf(m.node.ContainerdDocs[0])
		// Without a version, a main file past schema 1 says that containerd reads these files as they are.
		if schema > catalog.NewestSchema || len(doc.Statements) == 0 || !known && (schema > 1 || mainSchema > target.Schema()) {
			continue
		}
		result, err := convert.Containerd(doc.Span.File, target)
		if err != nil {
			m.refused[ruleContainerd] = true
			m.byHand(m.describe(ruleContainerd, doc.Root.Span, "Convert containerd's files", "They are not in this containerd's own schema."), err)
			return false
		}
		if len(result.Notes) > 0 {
			files, results[doc.Span.File] = append(files, doc.Span.File), result
		}
	}
	return len(files) > 0 && m.adoptConverted(ruleContainerd, results, files)
}

// updateKubeadm brings one value that names a release, or that a release outdates, up to date.
func (m *migrator) updateKubeadm() bool {
	release := m.hop.Release
	for _, file := range m.node.Kubeadm {
		cluster := file.Doc(kubeadm.Cluster, kubeadm.Master)
		if cluster == nil || file.Embedded {
			continue
		}
		version := cluster.Body.Get("kubernetesVersion")
		if named, ok := node.ReleaseIn(version); ok && named < release && release == m.To {
			value := "v" + release.String() + ".0"
			if prefix, _, labelled := strings.Cut(version.Text(), "-1."); labelled && (prefix == "stable" || prefix == "latest") {
				value = prefix + "-" + release.String()
			}
			change := m.describe(ruleKubeadm, version.Span, "Set kubernetesVersion: "+value, "It names the control plane that this file installs. Put in the patch release that you use.")
			if m.apply(change, edit.Set(cluster.Doc, value, "kubernetesVersion")) {
				return true
			}
		}
		if repository := cluster.Body.Get("imageRepository"); repository.Text() == catalog.LegacyImageRepository && release.ImageRepository() != repository.Text() {
			change := m.describe(ruleKubeadm, repository.Span, "Set imageRepository: "+release.ImageRepository(), repository.Text()+" is frozen, and lacks newer releases' images.")
			if m.apply(change, edit.Set(cluster.Doc, release.ImageRepository(), "imageRepository")) {
				return true
			}
		}
	}
	return m.writeInstanceConfig()
}

// writeInstanceConfig records the runtime's socket where kubeadm looks for it. The upgrade that
// brings that file takes the socket from the flag, and writes an empty one if the flag has moved
// (read in k/k cmd/kubeadm/app/phases/upgrade/postupgrade.go). So the file comes when the flag goes.
func (m *migrator) writeInstanceConfig() bool {
	const file, flag = catalog.InstanceConfigPath, "container-runtime-endpoint"
	k, was := m.running(), runningOn(m.hop.before.node)
	if k == nil || was == nil || m.Root == nil || m.node.KubeadmFlags() == nil || m.exists(m.state, file[1:]) {
		return false
	}
	endpoint, at := k.Endpoint()
	if hasMoved := was.Flag(flag) != nil && k.Flag(flag) == nil; endpoint == "" || !hasMoved && !m.hop.Release.HasInstanceConfig() {
		return false
	}
	text := edit.Render(append(kubelet.Header(), edit.Pair{Key: "containerRuntimeEndpoint", Value: endpoint}))
	return m.apply(m.describe(ruleKubeadm, at, "Create "+file, "From "+catalog.First(catalog.Release.HasInstanceConfig).String()+
		" kubeadm looks for the runtime's socket there or in the flag, and never in the config file."), edit.CreateFile(file, text))
}
