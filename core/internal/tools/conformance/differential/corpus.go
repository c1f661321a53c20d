// Package differential compares kgen with real kubelets, on seeded changes to every field, flag and gate.
// The verdicts are recorded in testdata/verdicts; docs/kubelet-agreement.md has the method and the figures.
package differential

import (
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/kgen-project/kgen/core/internal/catalog"
)

// An Input is what one kubelet is started with.
type Input struct {
	// Config is empty for a kubelet without --config.
	Config  string   `json:"config,omitempty"`
	DropIns []string `json:"dropIns,omitempty"`
	Flags   []string `json:"flags,omitempty"`
}

// A generator makes the inputs for one release. The same seed gives the same inputs.
type generator struct {
	release catalog.Release
	seed    uint64
	random  *rand.Rand
	fields  []*catalog.Field
	pools   map[string]pool
	groups  [][]string
}

// newGenerator returns a generator for a release.
func newGenerator(release catalog.Release, seed uint64) *generator {
	g := &generator{release: release, seed: seed}
	g.pools, g.groups = readValues(release)
	g.addFields(release.Root())
	return g
}

func (g *generator) addFields(object *catalog.Field) {
	for _, field := range object.Fields {
		g.fields = append(g.fields, field)
		g.addFields(field)
	}
}

// reseed gives each subject its own random numbers, so that a new field leaves the other inputs as they are.
func (g *generator) reseed(subject string) {
	hash := fnv.New64a()
	hash.Write([]byte(g.release.String() + subject))
	g.random = rand.New(rand.NewPCG(g.seed, hash.Sum64()))
}

func (g *generator) chance(percent int) bool { return g.random.IntN(100) < percent }

func pick[T any](g *generator, options []T) T { return options[g.random.IntN(len(options))] }

func (g *generator) pool(field *catalog.Field) pool {
	if listed, ok := g.pools[field.Path]; ok {
		return listed
	}
	return poolForType(field.Type)
}

// sweep changes one thing at a time: each field to each of its values and to a stray one,
// each flag, and each gate away from its default.
func (g *generator) sweep() []Input {
	var inputs []Input
	for _, field := range g.fields {
		g.reseed(field.Path)
		for _, value := range append(g.pool(field).all(), pick(g, strayValues())) {
			if field.Type != catalog.Bool || value != strconv.FormatBool(field.Default == true) {
				inputs = append(inputs, Input{Config: document{field.Path: value}.text()})
			}
		}
	}
	for _, flag := range g.release.Flags() {
		g.reseed("--" + flag.Name)
		values := g.flagPool(flag).all()
		if _, listed := g.pools["--"+flag.Name]; !listed && len(values) > 0 {
			values = []string{pick(g, values)}
		}
		for _, value := range values {
			inputs = append(inputs, Input{Config: header, Flags: g.spell(flag, value)})
		}
	}
	for _, gate := range g.release.Gates() {
		g.reseed(gate.Name)
		d := newDraft()
		g.setGate(d, gate.Name, !gate.Default)
		inputs = append(inputs, d.input())
	}
	return inputs
}

// sample returns a part of sweep.
func (g *generator) sample(count int) []Input {
	inputs := g.sweep()
	rank := func(in Input) uint64 {
		g.reseed(in.key())
		return g.random.Uint64()
	}
	limit := ^uint64(0) / uint64(len(inputs)) * uint64(min(count, len(inputs)))
	return slices.DeleteFunc(inputs, func(in Input) bool { return rank(in) > limit })
}

// mixes returns inputs that change several things, spread over the file, drop-ins and flags:
// related settings, unrelated ones, names of other releases, and slips of the hand.
func (g *generator) mixes(count int) []Input {
	inputs := make([]Input, count)
	for i := range inputs {
		g.reseed("mix" + strconv.Itoa(i))
		d := g.start()
		for range g.random.IntN(3) {
			g.change(d, pick(g, g.fields), 0)
		}
		switch kind := g.random.IntN(10); {
		case kind < 6:
			g.changeGroup(d, pick(g, g.groups))
		case kind < 7:
			g.change(d, pick(g, g.fields), 100)
		case kind < 8:
			g.useForeignName(d)
		default:
			inputs[i] = g.slip(d)
			continue
		}
		inputs[i] = d.input()
	}
	return inputs
}

// layers returns inputs that set the same few fields in several places, to test which one wins.
func (g *generator) layers(count int) []Input {
	// These take any of their usual values, whatever else is set, and leave /configz served.
	paths := strings.Fields(`maxPods podsPerCore podPidsLimit registryPullQPS eventBurst maxOpenFiles oomScoreAdj healthzPort
		readOnlyPort nodeStatusUpdateFrequency nodeStatusReportFrequency streamingConnectionIdleTimeout imageMinimumGCAge
		volumeStatsAggPeriod evictionHard evictionMinimumReclaim mergeDefaultEvictionSettings kubeReserved systemReserved
		reservedSystemCPUs clusterDNS clusterDomain resolvConf staticPodPath cgroupDriver failSwapOn cpuCFSQuota hairpinMode
		authentication.webhook.cacheTTL authentication.anonymous.enabled authorization.mode registerWithTaints registerNode
		allowedUnsafeSysctls containerLogMaxSize logging.verbosity logging.flushFrequency logging.vmodule tlsMinVersion
		staticPodURLHeader providerID volumePluginDir nodeStatusMaxImages protectKernelDefaults reservedMemory seccompDefault`)
	inputs := make([]Input, count)
	for i := range inputs {
		g.reseed("layers" + strconv.Itoa(i))
		d := g.start()
		for range 8 {
			field := g.release.Field(pick(g, paths))
			for n := 1 + g.random.IntN(3); n > 0 && field != nil; n-- {
				g.change(d, field, 0)
			}
			if field != nil && len(d.dropIns) > 0 && g.chance(10) {
				pick(g, d.dropIns)[field.Path] = "null"
			}
		}
		for range 3 {
			g.setGate(d, pick(g, []string{"QOSReserved", "RotateKubeletServerCertificate"}), g.chance(50))
		}
		inputs[i] = d.input()
	}
	return inputs
}

func (g *generator) start() *draft {
	d := newDraft()
	d.noFile, d.asJSON = g.chance(8), g.chance(12)
	if g.release.HasDropInDir() && !g.release.DropInDirNeedsVariable() && g.chance(45) {
		for range 1 + g.random.IntN(2) {
			d.dropIns = append(d.dropIns, document{})
		}
	}
	return d
}

// change sets a field in a random place, to an odd value in oddPercent of cases.
func (g *generator) change(d *draft, field *catalog.Field, oddPercent int) {
	choose := func(values pool) string {
		if !g.chance(oddPercent) {
			return pick(g, values.usual)
		}
		if len(values.odd) > 0 && g.chance(50) {
			return pick(g, values.odd)
		}
		return g.vary(pick(g, values.usual))
	}
	if flag := g.release.FlagFor(field.Path); flag != nil && (d.noFile || g.chance(30)) {
		if values := g.flagPool(flag); len(values.usual) > 0 {
			d.flags = append(d.flags, g.spell(flag, choose(values))...)
			return
		}
	}
	g.somewhere(d)[field.Path] = choose(g.pool(field))
}

func (g *generator) somewhere(d *draft) document {
	if len(d.dropIns) > 0 && g.chance(50) {
		return pick(g, d.dropIns)
	}
	return d.config
}

func (g *generator) changeGroup(d *draft, names []string) {
	for _, name := range names {
		switch gate, field := g.release.Gate(name), g.release.Field(name); {
		case !g.chance(70):
		case gate != nil && !gate.Locked:
			g.setGate(d, name, g.chance(70))
		case field != nil:
			g.change(d, field, 10)
		}
	}
}

func (g *generator) setGate(d *draft, name string, on bool) {
	if d.noFile || g.chance(25) {
		d.flags = append(d.flags, "--feature-gates="+name+"="+strconv.FormatBool(on))
	} else {
		g.somewhere(d)["featureGates."+name] = strconv.FormatBool(on)
	}
}

// useForeignName sets a field, flag or gate of a random release.
func (g *generator) useForeignName(d *draft) {
	other := newGenerator(pick(g, catalog.Releases()), g.seed)
	switch g.random.IntN(3) {
	case 0:
		field := pick(g, other.fields)
		d.config[field.Path] = pick(g, other.pool(field).usual)
	case 1:
		g.setGate(d, pick(g, other.release.Gates()).Name, g.chance(70))
	default:
		flag := pick(g, other.release.Flags())
		if values := other.flagPool(flag).usual; len(values) > 0 {
			d.flags = append(d.flags, g.spell(flag, pick(g, values))...)
		}
	}
}

func (g *generator) flagPool(flag *catalog.Flag) pool {
	if listed, ok := g.pools["--"+flag.Name]; ok {
		return listed
	}
	field := g.release.Field(flag.Field)
	switch {
	case slices.Contains(harnessFlags(), flag.Name):
		return pool{}
	case flag.Field == "" || field == nil:
		return poolForFlagType(flag.Type)
	}
	convert := func(values []string) (texts []string) {
		for _, value := range values {
			if text, ok := flagText(flag.Name, value); ok {
				texts = append(texts, text)
			}
		}
		return texts
	}
	return pool{convert(g.pool(field).usual), convert(g.pool(field).odd)}
}

// spell writes a flag in one of the ways that the kubelet takes.
func (g *generator) spell(flag *catalog.Flag, value string) []string {
	name := "--" + flag.Name
	switch {
	case flag.Name == "v" && g.chance(50):
		name = "-v"
	case g.chance(10):
		name = "--" + strings.ReplaceAll(flag.Name, "-", "_")
	}
	switch {
	case flag.Bare && value == "true" && g.chance(50):
		return []string{name}
	case !flag.Bare && g.chance(25):
		return []string{name, value}
	}
	return []string{name + "=" + value}
}

// vary returns a value that no list holds: another number, another letter case, or a letter less.
// Paths and addresses stay, since another one would test the host.
func (g *generator) vary(value string) string {
	start := strings.IndexFunc(value, unicode.IsDigit)
	switch {
	case strings.Contains(value, "/") || strings.Count(value, ".") > 2 || strings.Contains(value, "localhost"):
		return value
	case start >= 0 && !strings.Contains(value, "numaNode") && !strings.HasPrefix(value, `"0`) && value != "0-1" && value != "0,1":
		end := len(value) - len(strings.TrimLeft(value[start:], "0123456789"))
		const portDigits = 5
		if end-start >= portDigits { // A low port needs root, and few open files fail by chance.
			return value[:start] + strconv.Itoa(2+g.random.IntN(8)) + value[start+1:]
		}
		return value[:start] + pick(g, []string{"", "", "", "-"}) + strconv.Itoa(g.random.IntN(pick(g, []int{3, 40, 120}))) + value[end:]
	case g.chance(30) && !strings.ContainsFunc(value, unicode.IsDigit):
		return pick(g, strayValues())
	}
	return g.misspell(value)
}

func (g *generator) misspell(word string) string {
	if word == "" {
		return word
	}
	at := g.random.IntN(len(word))
	switch letter := rune(word[at]); {
	case !unicode.IsLetter(letter) || letter > unicode.MaxASCII:
		return word
	case g.chance(40):
		return word[:at] + word[at+1:]
	default:
		return word[:at] + string(unicode.SimpleFold(letter)) + word[at+1:]
	}
}

// slip damages a draft as a hand does: a misspelt, repeated or misplaced key, a wrong header, a mangled flag.
func (g *generator) slip(d *draft) Input {
	d.noFile, d.asJSON = false, false
	field := pick(g, g.fields)
	d.config[field.Path] = pick(g, g.pool(field).usual)
	in := d.input()
	lines := slices.Collect(strings.Lines(in.Config))
	at := g.random.IntN(len(lines))
	if g.chance(80) {
		at = 2 + g.random.IntN(len(lines)-2)
	}
	key, rest, _ := strings.Cut(lines[at], ":")
	switch g.random.IntN(8) {
	case 0, 1:
		lines[at] = g.misspell(key) + ":" + rest
	case 2:
		lines[at] += lines[at]
	case 3:
		lines[at] = pick(g, []string{"", "  ", "\t"}) + strings.TrimLeft(lines[at], " ")
	case 4:
		lines[at] = key + pick(g, []string{"=", ":", " : "}) + strings.TrimLeft(rest, " ")
	case 5:
		lines = slices.Delete(lines, at, at+1)
	case 6:
		lines[0] = "apiVersion: " + pick(g, []string{"kubelet.config.k8s.io/v1", "kubelet.config.k8s.io/v1alpha1", "v1", "kubeadm.k8s.io/v1beta3"}) + "\n"
	default:
		in.Flags = append(in.Flags, pick(g, [][]string{
			{"--fail-swap-on", "false"}, {"-max-pods=50"}, {"--maxPods=50"}, {"--max-pod=50"}, {"max-pods=50"},
			{"--max-pods", "=", "50"}, {"--max-pods=50 --v=2"}, {`--max-pods="50"`}, {"–-max-pods=50"}, {"-v2"}, {""},
		})...)
	}
	in.Config = strings.Join(lines, "")
	return in
}
