package harness

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"
)

// serve answers on a listener until the jail ends.
func (j *jail) serve(listener net.Listener, handler http.HandlerFunc, protocols *http.Protocols) {
	server := &http.Server{Handler: handler, Protocols: protocols, ErrorLog: log.New(io.Discard, "", 0), ReadHeaderTimeout: deadline}
	go server.Serve(listener) //nolint:errcheck // It fails only by being closed.
	j.cleanup = append(j.cleanup, func() { _ = server.Close() })
}

// serveRuntime puts a mock runtime on a socket. A path that cannot be one is the kubelet's to refuse.
func (j *jail) serveRuntime(socket string) {
	if listener, err := j.listenUnix(socket); err == nil {
		protocols := new(http.Protocols)
		protocols.SetUnencryptedHTTP2(true)
		j.serve(listener, j.mockRuntime, protocols)
	}
}

// mockRuntime is just enough gRPC: it tells its version, and gives every other call an empty answer.
// So it is never ready, and the kubelet touches no cgroup.
func (j *jail) mockRuntime(w http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	var message []byte
	if strings.HasSuffix(r.URL.Path, ".RuntimeService/Version") {
		name, version, _ := strings.Cut(cmp.Or(j.runtime, "mock://1.0.0"), "://")
		for i, text := range []string{"0.1.0", name, version, "v1"} {
			const lengthDelimited = 2
			message = append(append(message, byte(i+1)<<3|lengthDelimited, byte(len(text))), text...)
		}
	}
	w.Header().Set("Content-Type", "application/grpc")
	w.Header().Set(http.TrailerPrefix+"Grpc-Status", "0")
	_, _ = w.Write(append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(message))), message...))
}

const (
	mockKubeconfig = "/harness/kubeconfig"
	apiPort        = 6443
)

// serveAPI starts a mock API server, and writes a kubeconfig for it.
func (j *jail) serveAPI() {
	listener, err := net.Listen("tcp4", fmt.Sprint("127.0.0.1:", apiPort))
	if err != nil {
		j.check(err)
		return
	}
	j.serve(listener, mockAPI, nil)
	j.write(mockKubeconfig, fmt.Sprintf(`{"apiVersion": "v1", "kind": "Config", "current-context": "mock",
"clusters": [{"name": "mock", "cluster": {"server": "http://%s"}}], "users": [{"name": "mock", "user": {}}],
"contexts": [{"name": "mock", "context": {"cluster": "mock", "user": "mock"}}]}`, listener.Addr()))
}

// mockAPI lets everyone in and allows everything. It holds no objects.
func mockAPI(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	for resource, kind := range map[string]string{"/tokenreviews": "TokenReview", "/subjectaccessreviews": "SubjectAccessReview"} {
		if path, ok := strings.CutSuffix(r.URL.Path, resource); ok {
			w.WriteHeader(http.StatusCreated)
			fmt.Fprintf(w, `{"apiVersion": %q, "kind": %q, "status": {"authenticated": true, "user": {"username": "harness"}, "allowed": true}}`,
				strings.TrimPrefix(path, "/apis/"), kind)
			return
		}
	}
	w.WriteHeader(http.StatusNotFound)
}

// keyPair is a self-signed certificate with its key, in PEM. It serves as every authority, server and
// client, and saves the kubelet from making an RSA key.
var keyPair = sync.OnceValues(func() ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:   pkix.Name{CommonName: hostname},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(1, 0, 0),
		IsCA: true, BasicConstraintsValid: true,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key)
	if err != nil {
		return nil, err
	}
	private, err := x509.MarshalECPrivateKey(key)
	return append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: private})...), err
})
