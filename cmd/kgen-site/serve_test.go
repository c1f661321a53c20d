package main

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/fstest"
)

func TestTheSiteIsOnlyUnderItsBase(t *testing.T) {
	handler := mount("/kgen", http.FileServerFS(fstest.MapFS{"index.html": {}, "sw.js": {}}))
	for address, want := range map[string]int{
		"/kgen/": http.StatusOK, "/kgen/sw.js": http.StatusOK, "/kgen": http.StatusFound,
		"/kgensw.js": http.StatusNotFound, "/": http.StatusNotFound,
	} {
		response := httptest.NewRecorder()
		handler.ServeHTTP(response, httptest.NewRequest(http.MethodGet, address, nil))
		if response.Code != want {
			t.Errorf("%s: got %d, want %d", address, response.Code, want)
		}
	}
}
