package feature

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/choice"
	"github.com/kgen-project/kgen/core/internal/desired"
)

var kubernetes = Feature{
	Choice: choice.Choice{
		Name: "kubernetes", Label: "Kubernetes", Kind: choice.Select, Help: "The minor release that the node will run.",
		Options: releases(catalog.OldestTarget), Read: readRelease, Default: choice.Always(catalog.NewestVerified.String()),
		Field: releaseIn(func(v *choice.Values) *catalog.Release { return &v.Kubernetes }),
	},
	Describes: true,
	Limits: func(v choice.Values) []*choice.Error {
		return refuseIf(v.Kubernetes < catalog.OldestTarget, "kubernetes",
			"Files are written for Kubernetes "+catalog.OldestTarget.String()+" and later, not for "+v.Kubernetes.String()+".",
			"Choose a later release, with from "+v.Kubernetes.String()+" for a guide to the upgrades.")
	},
	Add: func(n *desired.Node) error {
		n.Assume(desired.ForCluster, "staticPodPath", catalog.ManifestsDir, "Static pods, such as the control plane's, run from this folder.")
		n.Assume(desired.ForCluster, "authentication", desired.Object{
			"anonymous": desired.Object{"enabled": false},
			"webhook":   desired.Object{"enabled": true},
			"x509":      desired.Object{"clientCAFile": desired.ClientCAPath},
		}, "Callers need a certificate from the cluster's CA, or a token that the API server accepts.")
		n.Assume(desired.ForCluster, "authorization", desired.Object{"mode": "Webhook"}, "The API server decides what a caller may do.")
		n.Assume(desired.ForCluster, "rotateCertificates", true, "Renew the client certificate before it expires.")
		return nil
	},
}

var from = Feature{
	Choice: choice.Choice{
		Name: "from", Label: "The node runs now", Kind: choice.Select,
		Help:    "The release that the node runs now. The guide is then for that node, with each upgrade in between. Without it, the guide is for a new node.",
		Options: append([]choice.Option{{Label: "New node"}}, releases(catalog.OldestSource)...),
		Field:   releaseIn(func(v *choice.Values) *catalog.Release { return &v.From }),
		Read: func(text string) (string, string) {
			if strings.EqualFold(text, "none") {
				return "", ""
			}
			return readRelease(text)
		},
	},
	Describes: true,
	Conflicts: func(v choice.Values) []*choice.Error {
		return refuseIf(v.From > v.Kubernetes, "from kubernetes",
			"From "+v.From.String()+" to "+v.Kubernetes.String()+" is a downgrade, which Kubernetes does not support.",
			"Give the release that the node runs now as from, and the one that it will run as kubernetes.")
	},
}

func releases(oldest catalog.Release) []choice.Option {
	var options []choice.Option
	for r := catalog.Newest; r >= oldest; r-- {
		options = append(options, choice.Option{Value: r.String(), Label: r.String()})
	}
	return options
}

func readRelease(text string) (string, string) {
	release, err := catalog.ParseRelease(text)
	if err != nil {
		return "", strings.ToUpper(err.Error()[:1]) + err.Error()[1:] + "."
	}
	return release.String(), ""
}

func releaseIn(place func(*choice.Values) *catalog.Release) choice.Field {
	return choice.Field{
		Get: func(v *choice.Values) string { return textUnless(*place(v) == 0, place(v).String()) },
		Set: func(v *choice.Values, text string) { *place(v), _ = catalog.ParseRelease(text) },
	}
}

func first(has func(catalog.Release) bool) string { return catalog.First(has).String() }
