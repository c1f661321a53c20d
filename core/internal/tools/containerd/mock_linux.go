package containerd

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"runtime"
	"slices"
	"strings"
	"time"
)

// A Mock is a registry with one image, which has no layers. Over plain HTTP it also answers as a proxy for any registry.
type Mock struct {
	// Host is a name with an optional port.
	Host string
	// Repository is the path of its image, such as "/v2/team/app".
	Repository string
	// Certificate is nil for plain HTTP. Client, if set, is the only certificate that may connect.
	Certificate, Client *Certificate
	// Login and ProxyLogin are the "user:password" that it asks for, if any.
	Login, ProxyLogin string
}

// A Certificate is its own CA.
type Certificate struct{ PEM, KeyPEM string }

// NewCertificate returns one for some names.
func NewCertificate(names ...string) (*Certificate, error) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{DNSNames: names, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	template.Subject.CommonName = names[0]
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		return nil, err
	}
	key, err := x509.MarshalPKCS8PrivateKey(private)
	encode := func(kind string, der []byte) string {
		return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
	}
	return &Certificate{encode("CERTIFICATE", certificate), encode("PRIVATE KEY", key)}, err
}

func (m *Mock) address() (name, port string) {
	name, port, _ = strings.Cut(m.Host, ":")
	if m.Certificate == nil {
		return name, cmp.Or(port, "80")
	}
	return name, cmp.Or(port, "443")
}

// mockAddress gives each mock a loopback address of its own, so that several can have one port.
func mockAddress(mocks []*Mock, mock *Mock) string {
	return fmt.Sprint("127.0.1.", slices.Index(mocks, mock)+1)
}

// serve listens in the network of the calling thread.
func (m *Mock) serve(address string) (io.Closer, error) {
	server := &http.Server{Handler: m, ErrorLog: log.New(io.Discard, "", 0), ReadHeaderTimeout: time.Minute}
	_, port := m.address()
	listener, err := net.Listen("tcp4", net.JoinHostPort(address, port))
	if err != nil {
		return nil, err
	}
	if m.Certificate != nil {
		pair, err := tls.X509KeyPair([]byte(m.Certificate.PEM), []byte(m.Certificate.KeyPEM))
		if err != nil {
			return nil, err
		}
		config := &tls.Config{Certificates: []tls.Certificate{pair}}
		if m.Client != nil {
			config.ClientAuth, config.ClientCAs = tls.RequireAndVerifyClientCert, x509.NewCertPool()
			config.ClientCAs.AppendCertsFromPEM([]byte(m.Client.PEM))
		}
		listener = tls.NewListener(listener, config)
	}
	go server.Serve(listener) //nolint:errcheck // It fails only by being closed.
	return server, nil
}

func (m *Mock) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	const manifestType = "application/vnd.oci.image.manifest.v1+json"
	digest := func(text string) string { return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(text))) }
	// The author makes each mock's image its own, so that no pull is answered from an earlier one.
	config := fmt.Sprintf(`{"architecture":%q,"os":"linux","author":%q,"rootfs":{"type":"layers","diff_ids":[]}}`, runtime.GOARCH, m.Host)
	manifest := fmt.Sprintf(`{"schemaVersion":2,"mediaType":%q,"layers":[],"config":{"mediaType":%q,"digest":%q,"size":%d}}`,
		manifestType, "application/vnd.oci.image.config.v1+json", digest(config), len(config))
	login := func(header string) string {
		user, password, _ := (&http.Request{Header: http.Header{"Authorization": r.Header[header]}}).BasicAuth()
		return user + ":" + password
	}
	switch {
	case m.ProxyLogin != "" && login("Proxy-Authorization") != m.ProxyLogin:
		w.WriteHeader(http.StatusProxyAuthRequired)
	case m.Login != "" && login("Authorization") != m.Login:
		w.Header().Set("WWW-Authenticate", `Basic realm="mock"`)
		w.WriteHeader(http.StatusUnauthorized)
	case strings.HasPrefix(r.URL.Path, m.Repository+"/manifests/"):
		w.Header().Set("Content-Type", manifestType)
		w.Header().Set("Docker-Content-Digest", digest(manifest))
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(manifest))
	case r.URL.Path == m.Repository+"/blobs/"+digest(config):
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(config))
	default:
		http.NotFound(w, r)
	}
}
