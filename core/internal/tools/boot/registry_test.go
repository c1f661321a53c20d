//go:build boot

package boot

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/kgen-project/kgen/core/internal/tools/boot/vm"
	"github.com/kgen-project/kgen/core/internal/tools/cache"
)

const registryPort = "5000"

// debianProgram returns a program of a Debian package. It is unpacked, since installing it would start its service.
func debianProgram(t *testing.T, pkg, program string) string {
	t.Helper()
	dir, err := cache.Dir("boot/"+pkg, func(dir string) error {
		return cache.Run(dir, "sh", "-ec", `apt-get download "$0"; dpkg-deb --extract ./*.deb .; rm ./*.deb`, pkg)
	})
	must(t, err)
	return filepath.Join(dir, "usr/bin", program)
}

// serve runs a program beside the guest until the test ends. It returns a function that reads the program's log.
func (n *node) serve(command ...string) (log func() string) {
	n.t.Helper()
	path := filepath.Join(n.logs, filepath.Base(command[0])+".log")
	daemon, err := n.box.Start(path, command...)
	must(n.t, err)
	n.t.Cleanup(daemon.Stop)
	return func() string {
		text, err := os.ReadFile(path)
		must(n.t, err)
		return string(text)
	}
}

// writeBeside creates a file in the sandbox, and returns its path there.
func (n *node) writeBeside(path, content string) string {
	n.t.Helper()
	must(n.t, os.WriteFile(n.box.Path(path), []byte(content), 0o600))
	return path
}

// privateCA returns a new CA's certificate, and a certificate and key that it has issued for these names, all in PEM.
func privateCA(t *testing.T, names []string) (ca, certificate, key string) {
	t.Helper()
	encode := func(kind string, der []byte, err error) string {
		must(t, err)
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	caKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	serverKey, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	from, until := time.Now().Add(-24*time.Hour), time.Now().Add(24*time.Hour)
	issuer := &x509.Certificate{
		Subject: pkix.Name{CommonName: "private CA"}, NotBefore: from, NotAfter: until,
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}
	der, err := x509.CreateCertificate(rand.Reader, issuer, issuer, caKey.Public(), caKey)
	ca = encode("CERTIFICATE", der, err)
	server := &x509.Certificate{Subject: pkix.Name{CommonName: names[0]}, DNSNames: names, NotBefore: from, NotAfter: until}
	der, err = x509.CreateCertificate(rand.Reader, server, issuer, serverKey.Public(), caKey)
	certificate = encode("CERTIFICATE", der, err)
	der, err = x509.MarshalPKCS8PrivateKey(serverKey)
	return ca, certificate, encode("PRIVATE KEY", der, err)
}

// A registry is Debian's docker-registry, beside the guest.
type registry struct {
	n       *node
	ca, url string
	client  *http.Client
	log     func() string
}

// startRegistry serves images over TLS, under these host names.
func (n *node) startRegistry(program string, names ...string) registry {
	n.t.Helper()
	ca, certificate, key := privateCA(n.t, names)
	config := fmt.Sprintf("version: 0.1\nstorage: {filesystem: {rootdirectory: /var/lib/registry}}\n"+
		"http: {addr: '127.0.0.1:%s', tls: {certificate: %s, key: %s}}\n",
		registryPort, n.writeBeside("/etc/registry.crt", certificate), n.writeBeside("/etc/registry.key", key))
	r := registry{n: n, ca: ca, url: "https://" + names[0] + ":" + registryPort + "/v2/"}
	r.log = n.serve(program, "serve", n.writeBeside("/etc/registry.yaml", config))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(ca))
	r.client = &http.Client{Transport: &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots},
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return n.box.Dial(ctx, "127.0.0.1:"+registryPort)
		},
	}}
	n.eventually(func() error {
		_, err := r.send(http.MethodGet, r.url, "", nil)
		return err
	})
	return r
}

// send makes a request that must succeed, and returns the answer's Location.
func (r registry) send(method, url, mediaType string, body []byte) (string, error) {
	request, err := http.NewRequestWithContext(r.n.deadline(), method, url, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", mediaType)
	response, err := r.client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		text, _ := io.ReadAll(response.Body) // The status is the error, and this only adds to it.
		return "", fmt.Errorf("%s %s: %s: %s", method, url, response.Status, text)
	}
	return response.Header.Get("Location"), nil
}

func digest(content []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(content)) }

// push stores a sleeping image as name:1, and returns its layer's digest. No other image has that layer, so a pull must fetch it.
func (r registry) push(name string) string {
	t := r.n.t
	t.Helper()
	const oci = "application/vnd.oci.image."
	upload := func(kind string, content []byte) map[string]any {
		location, err := r.send(http.MethodPost, r.url+name+"/blobs/uploads/", "", nil)
		must(t, err)
		_, err = r.send(http.MethodPut, location+"&digest="+digest(content), "application/octet-stream", content)
		must(t, err)
		return map[string]any{"mediaType": oci + kind, "digest": digest(content), "size": len(content)}
	}
	image, err := vm.Image()
	must(t, err)
	busybox, err := os.ReadFile(filepath.Join(image, "busybox"))
	must(t, err)
	layer := archive(map[string][]byte{"busybox": busybox, "name": []byte(name)})
	config := fmt.Appendf(nil, `{"architecture": "amd64", "os": "linux", "rootfs": {"type": "layers", "diff_ids": [%q]},
		"config": {"Entrypoint": ["/busybox", "sleep", "2147483647"]}}`, digest(layer))
	manifest, err := json.Marshal(map[string]any{
		"schemaVersion": 2, "config": upload("config.v1+json", config), "layers": []any{upload("layer.v1.tar", layer)},
	})
	must(t, err)
	_, err = r.send(http.MethodPut, r.url+name+"/manifests/1", oci+"manifest.v1+json", manifest)
	must(t, err)
	return digest(layer)
}
