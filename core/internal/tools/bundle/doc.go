// Package bundle tests generated bundles with what cannot run in a browser:
// Kubernetes' own Go types, and a real shell.
package bundle
