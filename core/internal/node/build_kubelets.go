package node

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/cri"
	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/kubelet"
	"github.com/kgen-project/kgen/core/internal/source"
)

func (l *loader) buildKubelets() {
	// The service alone says little: until kubeadm has run, its flags belong to the kubelet that kubeadm plans.
	configured := slices.ContainsFunc(l.running, func(in kubelet.Inputs) bool {
		return in.Config != nil || len(in.DropIns) > 0 || in.WholeCommand && len(in.Args) > 0 && !namesConfig(in.Args)
	}) || l.broken[KubeletFile]
	var serviceArgs []source.Word
	if !configured && len(l.running) == 1 && len(l.Kubeadm) > 0 && l.KubeadmFlags() == nil {
		serviceArgs, l.running = l.running[0].Args, nil
	}
	if len(l.Kubeadm) == 0 && len(l.patches) > 0 {
		l.running = append(l.running, kubelet.Inputs{Patches: l.patches})
	}
	for _, setup := range l.Setups {
		for _, in := range setup.Kubelets {
			l.addKubelet(in, &Kubelet{Superseded: l.Setup == nil})
		}
	}
	for _, in := range l.running {
		l.addKubelet(in, &Kubelet{Superseded: configured && len(in.Patches) > 0})
	}
	for _, in := range l.superseded {
		l.addKubelet(in, &Kubelet{Superseded: true})
	}
	for _, file := range l.Kubeadm {
		if len(file.Patches) == 0 && !file.Embedded {
			file.Patches = l.patches
		}
		for _, doc := range planDocs(file) {
			in := file.Inputs(doc)
			in.Args = append(in.Args, serviceArgs...)
			in.Kubeadm.SystemdResolved = l.Facts.Resolver == choice.Resolved
			if !l.Release.HasKubeletPatches() {
				in.Patches = nil
			}
			if configured && in.Config == nil {
				in.ViaKubeadm = false
			}
			l.addKubelet(in, &Kubelet{Plan: file, PlanDoc: doc, Superseded: configured})
		}
	}
}

func namesConfig(args []source.Word) bool {
	return cri.LastFlag(args, "--config").Written()
}

// planDocs returns the documents that each set a kubelet up.
func planDocs(file *kubeadm.File) []*kubeadm.Doc {
	var docs []*kubeadm.Doc
	if doc := cmp.Or(file.Doc(kubeadm.Init, kubeadm.Master), file.Doc(kubeadm.Cluster)); doc != nil {
		docs = append(docs, doc)
	}
	if doc := file.Doc(kubeadm.Join, kubeadm.Node); doc != nil {
		docs = append(docs, doc)
	}
	if len(docs) == 0 && len(file.Kubelets)+len(file.Patches) > 0 {
		return []*kubeadm.Doc{nil}
	}
	return docs
}

func (l *loader) addKubelet(in kubelet.Inputs, k *Kubelet) {
	// What kubelets share is merged for each of them, and so counts again.
	l.values += 10 * len(in.Args)
	for _, doc := range slices.Concat(in.Patches, in.DropIns) {
		if len(l.Kubelets) > 0 {
			l.count(doc.Root)
		}
	}
	if len(l.Kubelets) >= maxKubelets || l.values > maxValues {
		l.stop(l.Files[0].Span(0, 0), fmt.Sprintf("the files describe more than %d kubelets, or more than %d values", maxKubelets, maxValues))
		return
	}
	in.IsWindows = l.isForWindows(in, k.Plan)
	if by := l.Facts.DumpedBy; in.Dump && by != 0 && by != l.Release {
		k.DumpedBy = by
		k.Settings, k.StaleDefaults = kubelet.ResolveDump(l.Release, by, in)
	} else {
		k.Settings = kubelet.Resolve(l.Release, in)
	}
	l.Kubelets = append(l.Kubelets, k)
}
