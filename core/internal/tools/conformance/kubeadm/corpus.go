package kubeadm

import (
	_ "embed" // For the values.
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	format "github.com/kgen-project/kgen/core/internal/kubeadm"
)

//go:embed values.txt
var valuesText string

var argsCall = regexp.MustCompile(`args\(.*?\)`)

// A field is a path, such as "Init.bootstrapTokens.0.ttl", with its type and the YAML values to try.
type field struct {
	path, typeName string
	values         []string
}

// A generator makes the cases of one release and API version.
type generator struct {
	*rand.Rand
	api    catalog.KubeadmAPI
	lines  []string
	fields []field
}

func newGenerator(release catalog.Release, api catalog.KubeadmAPI, seed uint64) *generator {
	minor := func(offset int) string { return strconv.Itoa(int(release) + offset) }
	text := strings.NewReplacer("MINOR", minor(0), "OLDER", minor(-1), "OLDEST", minor(-2), "NEWER", minor(1)).Replace(valuesText)
	g := &generator{Rand: rand.New(rand.NewPCG(seed, uint64(release)<<8|uint64(api[len(api)-1]))), api: api, lines: strings.Split(text, "\n")}
	for _, kind := range []string{"Init", "Cluster", "Join", "Reset", "Upgrade"} {
		g.addFields(kind, kind+"Configuration")
	}
	return g
}

func (g *generator) addFields(path, typeName string) {
	for _, key := range format.Keys(g.api, typeName) {
		below := path + "." + key.Name
		g.fields = append(g.fields, field{below, key.Type, g.valuesOf(below, key.Type)})
		if item, isList := strings.CutPrefix(key.Type, "[]"); !isList {
			g.addFields(below, key.Type)
		} else if item != "Arg" && !strings.HasSuffix(below, "extraEnvs") {
			g.addFields(below+".0", item)
		}
	}
}

func (g *generator) valuesOf(path, typeName string) []string {
	var values []string
	for _, line := range g.lines {
		endings, list, _ := strings.Cut(line, ": ")
		if line == "" || strings.Contains("#+!", line[:1]) ||
			!slices.ContainsFunc(strings.Fields(endings), func(ending string) bool { return strings.HasSuffix(path, ending) }) {
			continue
		}
		for value := range strings.SplitSeq(list, " | ") {
			if unquoted, err := strconv.Unquote(value); err == nil {
				value = unquoted
			}
			switch yaml, isYAML := strings.CutPrefix(value, "="); {
			case isYAML || argsCall.MatchString(value):
				values = append(values, g.withArgs(yaml))
			case typeName == "[]string":
				values = append(values, "["+strconv.Quote(value)+"]")
			default:
				values = append(values, strconv.Quote(value))
			}
		}
	}
	if values != nil {
		return values
	}
	return map[string][]string{"bool": {"true"}, "duration": {`"90s"`, `"0s"`, `"-1m"`, `"1d"`, `"100000h"`}, "string": {`"a"`, `""`}}[typeName]
}

// withArgs writes each args(...) in the form of the API version.
func (g *generator) withArgs(text string) string {
	return argsCall.ReplaceAllStringFunc(text, func(call string) string {
		item, whole := "%q: %q", "{%s}"
		if g.api.ExtraArgsAreList() {
			item, whole = "{name: %q, value: %q}", "[%s]"
		}
		var items []string
		for arg := range strings.FieldsSeq(call[len("args(") : len(call)-1]) {
			name, value, _ := strings.Cut(arg, "=")
			items = append(items, fmt.Sprintf(item, name, value))
		}
		return fmt.Sprintf(whole, strings.Join(items, ", "))
	})
}

func pick[T any](g *generator, items []T) T { return items[g.IntN(len(items))] }

// listed returns the cases of the lines that start with one of the marks.
func (g *generator) listed(marks string) []Case {
	var cases []Case
	for _, line := range g.lines {
		if line != "" && strings.Contains(marks, line[:1]) && format.Keys(g.api, command(line[2:])+"Configuration") != nil {
			cases = append(cases, Case{g.api, strings.Split(g.withArgs(line[2:]), " & ")})
		}
	}
	return cases
}

// sweep gives each field each of its values, and one of a type that is picked at random.
func (g *generator) sweep() []Case {
	cases := g.listed("+!")
	for _, f := range g.fields {
		for _, value := range append(slices.Clip(f.values), pick(g, []string{"7", "true", "[7]", "{a: 7}", "1.5", "null"})) {
			cases = append(cases, Case{g.api, []string{f.path + "=" + value}})
		}
	}
	return cases
}

func (g *generator) sample(count int) []Case {
	cases := g.sweep()
	g.Shuffle(len(cases), func(i, j int) { cases[i], cases[j] = cases[j], cases[i] })
	return cases[:count]
}

// mixes joins two or three of the sweep's cases, for one command and most often under one key.
func (g *generator) mixes(count int) []Case {
	all := g.sweep()
	var cases []Case
	for len(cases) < count {
		changes := slices.Clone(pick(g, all).Changes)
		keys := strings.FieldsFunc(changes[0], func(r rune) bool { return r == '.' || r == '=' })
		near := strings.Join(keys[:pick(g, []int{1, 2, 2})], ".")
		for more := 1 + g.IntN(2); more > 0; {
			if other := pick(g, all).Changes; strings.HasPrefix(other[0], near) {
				changes, more = append(changes, other...), more-1
			}
		}
		cases = append(cases, Case{g.api, changes})
	}
	return cases
}

// slips adds, drops, doubles or replaces a character in one of a field's values, so each seed has values of its own.
func (g *generator) slips(count int) []Case {
	// The verdict on a discovery file's path depends on the host.
	fields := slices.DeleteFunc(slices.Clone(g.fields), func(f field) bool { return len(f.values) < 6 || strings.HasSuffix(f.path, "kubeConfigPath") })
	var cases []Case
	for len(cases) < count {
		f := pick(g, fields)
		// The first value of each list is a usual one.
		value := f.values[g.IntN(1+g.IntN(len(f.values)))]
		quoted := strings.TrimSuffix(strings.TrimPrefix(value, "["), "]")
		text, err := strconv.Unquote(quoted)
		if err != nil || text == "" {
			continue
		}
		at, other := g.IntN(len(text)), string(pick(g, []byte("aZ019-_./:, *@%")))
		text = text[:at] + pick(g, []string{"", other, other + text[at:at+1], text[at:at+1] + other, text[at:at+1] + text[at:at+1]}) + text[at+1:]
		cases = append(cases, Case{g.api, []string{f.path + "=" + strings.Replace(value, quoted, strconv.Quote(text), 1)}})
	}
	return cases
}
