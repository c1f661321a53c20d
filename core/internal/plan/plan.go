// Package plan decides what a node is given, before any file is written.
package plan
