// Package controlplane holds kgen's verdicts on the control plane's arguments against those of the real programs.
package controlplane
