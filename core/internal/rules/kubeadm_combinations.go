package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/kubeadm"
	"github.com/kgen-project/kgen/core/internal/tree"
)

var kubeadmCombination = Rule{
	ID: "kubeadm-combination", Title: "kubeadm lacks a field, or has two that exclude each other", Severity: Error,
	Why:    "Discovery, etcd and bootstrap tokens each have fields that kubeadm takes only together, and fields that it takes only apart.",
	Fix:    "Add or remove the field that the finding names.",
	Log:    "discovery: Invalid value: \"\": bootstrapToken or file must be set",
	Source: "Measured on kubeadm, 1.17 to 1.37",
	Check: eachKubeadmBeta(func(p *Pass, file *kubeadm.File, doc *kubeadm.Doc) {
		// Cluster API fills in what its manifests lack.
		if file.Embedded {
			return
		}
		c := combinations{p, file, doc}
		switch doc.Kind {
		case kubeadm.Init:
			c.checkTokens()
		case kubeadm.Cluster:
			c.checkEtcd()
		case kubeadm.Join:
			c.checkDiscovery()
		case kubeadm.Upgrade:
			for _, path := range []string{"apply.patches", "node.patches"} {
				c.need(path, "directory")
			}
		}
		for _, path := range []string{"nodeRegistration.ignorePreflightErrors", "ignorePreflightErrors", "apply.ignorePreflightErrors"} {
			c.checkIgnored(path)
		}
		for _, path := range []string{"nodeRegistration.kubeletE", "apiServer.e", "controllerManager.e", "scheduler.e", "etcd.local.e"} {
			for _, arg := range doc.Args(strings.Split(path+"xtraArgs", ".")...) {
				if arg.Path == "" && p.Release.KubeadmChecksArgNames() && !c.hasFault(path+"xtraArgs") {
					p.reportKubeadm(file, arg.At, "An entry of "+path+"xtraArgs has no name, so kubeadm refuses the file.", "Give it a name, or delete it.")
				}
			}
		}
	}),
}

// combinations looks at one document, by dotted paths.
type combinations struct {
	*Pass
	file *kubeadm.File
	doc  *kubeadm.Doc
}

func (c combinations) has(path string) bool { return c.doc.Has(strings.Split(path, ".")...) }

func (c combinations) get(path string) *tree.Node { return c.doc.Body.Get(strings.Split(path, ".")...) }

// hasFault reports whether a path holds a value of the wrong type, which has its own finding, or one that a template fills in.
func (c combinations) hasFault(path string) bool {
	return slices.ContainsFunc(c.doc.Faults, func(fault kubeadm.Fault) bool {
		at := strings.Join(fault.Keys, ".")
		return fault.Kind == tree.WrongType && (strings.HasPrefix(at, path) || strings.HasPrefix(path, at))
	})
}

func (c combinations) refuseIf(wrong bool, path, problem, fix string) {
	if wrong && !c.hasFault(path) {
		c.reportKubeadm(c.file, c.doc.At(strings.Split(path, ".")...), path+" "+problem+", so kubeadm refuses the file.", fix)
	}
}

// need asks for a key, if its parent is there.
func (c combinations) need(parent, key string) {
	c.refuseIf(c.has(parent) && !c.has(parent+"."+key), parent, "has no "+key, "Add "+key+".")
}

func (c combinations) exclude(parent, a, b string) {
	c.refuseIf(c.has(parent+"."+a) && c.has(parent+"."+b), parent+"."+b, "is set together with "+a, "Keep one of the two.")
}

func (c combinations) checkTokens() {
	for i, token := range c.doc.Body.ItemsAt("bootstrapTokens") {
		path, usages := "bootstrapTokens."+strconv.Itoa(i), token.ItemsAt("usages")
		c.refuseIf(c.has(path+".expires"), path+".expires", "is set together with ttl, which has a default", "Remove expires, and give the lifetime as ttl.")
		authenticates := slices.ContainsFunc(usages, func(usage *tree.Node) bool { return usage.Text() != "signing" })
		c.refuseIf(len(usages) > 0 && !authenticates, path+".usages", "lacks authentication, which the token's groups need", "Add authentication.")
	}
}

func (c combinations) checkEtcd() {
	const external = "etcd.external"
	c.exclude("etcd", "local", "external")
	if c.has(external+".certFile") || c.has(external+".keyFile") {
		c.need(external, "certFile")
		c.need(external, "keyFile")
		c.need(external, "caFile")
	}
}

func (c combinations) checkDiscovery() {
	const token, file = "discovery.bootstrapToken", "discovery.file"
	c.refuseIf(!c.has(token) && !c.has(file), "discovery", "has neither bootstrapToken nor file",
		"Add discovery.bootstrapToken with the values that \"kubeadm token create --print-join-command\" prints.")
	c.exclude("discovery", "bootstrapToken", "file")
	c.need(file, "kubeConfigPath")
	c.need(token, "token")
	c.need(token, "apiServerEndpoint")
	c.refuseIf(c.has(token) && len(c.get(token).ItemsAt("caCertHashes")) == 0 && c.get(token+".unsafeSkipCAVerification").Value() != true,
		token, "has no caCertHashes", "Add the hash that \"kubeadm token create --print-join-command\" prints.")
}

func (c combinations) checkIgnored(path string) {
	var all, other bool
	for _, check := range c.get(path).ItemsAt() {
		isAll := strings.EqualFold(check.Text(), "all")
		all, other = all || isAll, other || !isAll && !kubeadm.IsPlaceholder(check.Text())
	}
	if c.Release.KubeadmIgnoresAllChecks() {
		c.refuseIf(all && other, path, "has \"all\" and single checks", "Keep either.")
	} else {
		c.refuseIf(all, path, "has \"all\"", "Name each check, or pass --ignore-preflight-errors=all.")
	}
}
