package quote

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	yaml12 "go.yaml.in/yaml/v3"
	yaml11 "sigs.k8s.io/yaml"
)

func TestTextStaysText(t *testing.T) {
	pieces := strings.Fields(`0 1 7 10 . .. - _ + : / % e E x b o T Z m Mi s no On null ~ true y .inf .nan 2026-01-31 # " ' \ { [ & * ! | > @ , é 😀`)
	pieces = append(pieces, " ", "\n", "\t", "\x00", "\x7f", "\u0085", "\u2028", "\ufeff")
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		text := ""
		for range random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		for name, read := range map[string]func(*map[string]any) error{
			"YAML 1.1": func(out *map[string]any) error { return yaml11.Unmarshal([]byte("v: "+YAML(text)), out) },
			"YAML 1.2": func(out *map[string]any) error { return yaml12.Unmarshal([]byte("v: "+YAML(text)), out) },
			"TOML":     func(out *map[string]any) error { return toml.Unmarshal([]byte("v = "+Double(text)), out) },
			"JSON":     func(out *map[string]any) error { return json.Unmarshal([]byte(`{"v":`+Double(text)+"}"), out) },
		} {
			var got map[string]any
			if err := read(&got); err != nil || got["v"] != text {
				t.Fatalf("%s reads %q as %#v, %v", name, text, got["v"], err)
			}
		}
	}
}
