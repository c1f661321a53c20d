// Package hosting serves the built site as Netlify would, so that a local
// preview and the browser tests run under the production headers.
package hosting

import (
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// Config is the part of netlify.toml that shapes responses.
type Config struct {
	Headers []struct {
		For    string            `toml:"for"`
		Values map[string]string `toml:"values"`
	} `toml:"headers"`
}

// Load reads netlify.toml from the top of a checkout.
func Load(checkout fs.FS) (*Config, error) {
	text, err := fs.ReadFile(checkout, "netlify.toml")
	if err != nil {
		return nil, fmt.Errorf("run this at the top of a kgen checkout: %w", err)
	}
	var config Config
	if err := toml.Unmarshal(text, &config); err != nil {
		return nil, fmt.Errorf("netlify.toml: %w", err)
	}
	return &config, nil
}

// HeadersFor returns the headers of an address such as "/check/".
func (c *Config) HeadersFor(address string) http.Header {
	headers := http.Header{}
	for _, rule := range c.Headers {
		prefix, wildcard := strings.CutSuffix(rule.For, "*")
		if address == rule.For || wildcard && strings.HasPrefix(address, prefix) {
			for name, value := range rule.Values {
				headers.Add(name, value)
			}
		}
	}
	return headers
}

// Handler serves a built site, with its 404.html for what it lacks.
func (c *Config) Handler(site fs.FS) http.Handler {
	files := http.FileServerFS(site)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-cache")
		address := r.URL.Path
		found := exists(site, address)
		if !found {
			address = "/404.html"
		}
		for name, values := range c.HeadersFor(address) {
			w.Header()[name] = values
		}
		if !found {
			notFound(w, site)
			return
		}
		// File times count in seconds, which is too coarse to tell two builds apart.
		r.Header.Del("If-Modified-Since")
		files.ServeHTTP(w, r)
	})
}

// exists reports whether an address is a file, or a folder with an index.
func exists(site fs.FS, address string) bool {
	name := path.Join(".", path.Clean("/"+address))
	info, err := fs.Stat(site, name)
	if err == nil && info.IsDir() {
		_, err = fs.Stat(site, path.Join(name, "index.html"))
	}
	return err == nil
}

func notFound(w http.ResponseWriter, site fs.FS) {
	page, err := fs.ReadFile(site, "404.html")
	if err != nil {
		page = []byte("Not found.\n")
	}
	w.WriteHeader(http.StatusNotFound)
	_, _ = w.Write(page) // A visitor who has left needs no answer.
}
