package hosting_test

import (
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/kgen-project/kgen/site/hosting"
)

func TestResponsesCarryTheHeadersOfNetlify(t *testing.T) {
	config, err := hosting.Load(os.DirFS("../.."))
	if err != nil {
		t.Fatal(err)
	}
	handler := config.Handler(fstest.MapFS{
		"index.html": {Data: []byte("first")}, "404.html": {Data: []byte("missing")}, "assets/app-1/a.js": {Data: []byte("script")},
	})
	for _, c := range []struct {
		address, body, caching string
		status                 int
	}{
		{"/", "first", "no-cache", http.StatusOK},
		{"/assets/app-1/a.js", "script", "public, max-age=31536000, immutable", http.StatusOK},
		{"/assets/app-2/a.js", "missing", "no-cache", http.StatusNotFound},
		{"/assets/", "missing", "no-cache", http.StatusNotFound},
	} {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, c.address, nil))
		if caching := response.Header().Get("Cache-Control"); response.Code != c.status || response.Body.String() != c.body || caching != c.caching {
			t.Errorf("%s: got %d, %q, %q", c.address, response.Code, response.Body, caching)
		}
		policy := response.Header().Get("Content-Security-Policy")
		if !strings.HasPrefix(policy, "default-src 'none'") || strings.Contains(policy, "'unsafe-") {
			t.Errorf("%s: the policy is %q", c.address, policy)
		}
	}
}
