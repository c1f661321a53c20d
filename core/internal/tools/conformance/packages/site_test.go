//go:build conformance && linux

package packages_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	_ "embed"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/kgen-project/kgen/core/internal/tools/cache"
	"github.com/kgen-project/kgen/core/internal/tools/need"
)

//go:embed testdata/publish.sh
var publishScript string

// hosts are the names that a node resolves, all to its own loopback.
var hosts = []string{"pkgs.k8s.io", "dl.k8s.io", "distribution.test"}

var siteDir string

func TestMain(m *testing.M) {
	var err error
	if siteDir, err = os.MkdirTemp("", "kgen-packages-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(siteDir)
	m.Run()
}

// The keys' dates count from today, so the site is not cached. The PID namespace ends GnuPG's agent.
var publish = sync.OnceValue(func() error {
	return cache.Run(siteDir, "unshare", "--net", "--pid", "--kill-child", "--mount-proc", "sh", "-c", publishScript)
})

func siteFiles(t *testing.T) string {
	t.Helper()
	for _, program := range []string{"unshare", "ip", "gpg", "gpg1", "apt-ftparchive", "rpmbuild", "rpmsign", "createrepo_c"} {
		need.Program(t, program, "install the packages in .ci/run")
	}
	must(t, publish())
	return filepath.Join(siteDir, "site")
}

// A site serves the repositories over HTTPS, so that the script runs with its real addresses.
type site struct {
	certificate string
	missing     atomic.Pointer[regexp.Regexp]
}

// lose answers 404 for the paths that match, in place of those lost before.
func (s *site) lose(pattern string) { s.missing.Store(regexp.MustCompile(pattern)) }

func (s *site) restore() { s.missing.Store(nil) }

// serve listens in the calling thread's network namespace.
func serve(t *testing.T, dir string) *site {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "test"}, DNSNames: hosts, IsCA: true, BasicConstraintsValid: true,
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp4", "127.0.0.1:443")
	must(t, err)

	s := &site{certificate: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))}
	handler := func(w http.ResponseWriter, r *http.Request) {
		if missing := s.missing.Load(); missing != nil && missing.MatchString(r.URL.Path) {
			http.NotFound(w, r)
			return
		}
		http.FileServer(http.Dir(dir)).ServeHTTP(w, r)
	}
	server := &httptest.Server{
		Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(handler), ReadHeaderTimeout: time.Minute},
		TLS: &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}},
	}
	server.StartTLS()
	t.Cleanup(server.Close)
	return s
}
