// Package boot boots real nodes from kgen's output and runs the guide's commands on them.
//
// Its tests have the build tag "boot" and need root; docs/verification.md says how to run them,
// what each one shows, and what stands in for the network that a guest lacks.
package boot
