// Strict decodes each named manifest into Cluster API's own types, and fails on any unknown or repeated key.
// It is a module of its own to keep Cluster API out of kgen's.
package main

import (
	"log"
	"os"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	bootstrap1 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta1"
	bootstrap2 "sigs.k8s.io/cluster-api/api/bootstrap/kubeadm/v1beta2"
	control1 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta1"
	control2 "sigs.k8s.io/cluster-api/api/controlplane/kubeadm/v1beta2"
)

func main() {
	scheme := runtime.NewScheme()
	builder := runtime.NewSchemeBuilder(bootstrap1.AddToScheme, bootstrap2.AddToScheme, control1.AddToScheme, control2.AddToScheme)
	if err := builder.AddToScheme(scheme); err != nil {
		log.Fatal(err)
	}
	decoder := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer()
	for _, name := range os.Args[1:] {
		manifest, err := os.ReadFile(name)
		if err == nil {
			_, _, err = decoder.Decode(manifest, nil, nil)
		}
		if err != nil {
			log.Fatalf("%v\n%s", err, manifest)
		}
	}
}
