// Package migrate compares what real kubelets, kubeadms and containerds make of
// a node's files before and after a migration. Its tests need the tag conformance.
package migrate
