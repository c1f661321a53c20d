//go:build linux

// Runtimekeys writes the catalog's tables of containerd's and Docker's keys. Run it as root, from the top of the tree:
//
//	go run ./core/internal/tools/runtimekeys
package main

import (
	"log"
	"os"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("runtimekeys: ")
	for name, measure := range map[string]func() (string, error){"containerd": containerdTable, "docker": dockerTable} {
		text, err := measure()
		if err == nil {
			err = os.WriteFile("core/internal/catalog/data/"+name+"-keys.tsv", []byte(text), 0o644)
		}
		if err != nil {
			log.Fatal(name, ": ", err)
		}
	}
}
