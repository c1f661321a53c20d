// Package core generates, checks, explains and migrates the files that
// configure a Kubernetes node.
//
// It is pure: a result depends on the request alone, so the command line and
// the WebAssembly engine give the same bytes. Every function is safe for
// concurrent use.
package core
