package kubeadm

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

// A Record is a case with what a real kubeadm made of it.
type Record struct {
	Case
	Verdict harness.Verdict
	// Reason is the start of kubeadm's message.
	Reason string
}

// ask gives a case to the release's real kubeadm.
func ask(ctx context.Context, release catalog.Release, c Case) (Record, error) {
	const reasonLength = 90
	host := harness.Host{Files: map[string]string{"/etc/kubernetes/discovery.conf": ""}}
	result, err := harness.Kubeadm{Release: release, Host: host, Config: c.File(release)}.Begin(ctx)
	if err != nil {
		return Record{}, err
	}
	reason := strings.NewReplacer("error: ", "", "Invalid value: ", "", "json: cannot unmarshal ", "", " into Go struct field", " in").Replace(result.Message)
	return Record{c, result.Verdict, strings.TrimSpace(strings.ToValidUTF8(reason[:min(len(reason), reasonLength)], ""))}, nil
}

// A Set is a corpus. The rules were developed against tuning; fresh was recorded afterwards, from another seed.
type Set struct {
	Name string
	Seed uint64
}

// sets lists the recorded corpora.
func sets() []Set { return []Set{{"tuning", 1}, {"fresh", 20261229}} }

// recordedReleases lists the recorded releases: those with a package, and 1.37.
func recordedReleases() []catalog.Release {
	return slices.DeleteFunc(catalog.Releases(), func(r catalog.Release) bool { return !harness.Packaged(r) && r != 37 })
}

// isMain reports whether a release gets the whole sweep.
func isMain(r catalog.Release) bool { return r == 23 || r == 30 || r == 34 || r == 37 }

// cases returns the set's distinct cases for a release, in each API version that it reads.
func (s Set) cases(release catalog.Release) []Case {
	var cases []Case
	for _, api := range slices.DeleteFunc(catalog.KubeadmAPIs(), func(api catalog.KubeadmAPI) bool { return !release.KubeadmReads(api) }) {
		g := newGenerator(release, api, s.Seed)
		isNewest := api == release.KubeadmAPI()
		switch isWhole := isNewest && isMain(release); {
		case s.Name == "fresh" && isWhole:
			cases = slices.Concat(cases, g.mixes(200), g.slips(330))
		case s.Name == "fresh":
			cases = slices.Concat(cases, g.mixes(5), g.slips(10))
		case isWhole:
			cases = slices.Concat(cases, g.sweep(), g.mixes(50), g.slips(100))
		case isNewest:
			cases = slices.Concat(cases, g.listed("!"), g.sample(25))
		default:
			cases = slices.Concat(cases, g.sample(40))
		}
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(cases, func(c Case) bool {
		defer func() { seen[c.String()] = true }()
		return seen[c.String()]
	})
}

// Path returns the file of a release's verdicts, from this package's folder.
func (s Set) Path(release catalog.Release) string {
	return filepath.Join("../../../../../testdata/verdicts/kubeadm", s.Name, release.String()+".tsv")
}

// Load reads a release's records.
func (s Set) Load(release catalog.Release) ([]Record, error) {
	data, err := os.ReadFile(s.Path(release))
	if err != nil {
		return nil, err
	}
	var records []Record
	for line := range strings.Lines(string(data)) {
		columns := strings.Split(strings.TrimSuffix(line, "\n")+"\t", "\t")
		if len(columns) < 3 {
			return nil, fmt.Errorf("%s:%d: want a verdict, a tab and a case", s.Path(release), len(records)+1)
		}
		api, changes, _ := strings.Cut(columns[1], " ")
		records = append(records, Record{Case{catalog.KubeadmAPI(api), strings.Split(changes, " & ")}, harness.Verdict(columns[0]), columns[2]})
	}
	return records, nil
}

// Save writes a release's records, one a line.
func (s Set) Save(release catalog.Release, records []Record) error {
	var out strings.Builder
	for _, record := range records {
		out.WriteString(strings.TrimSpace(fmt.Sprintf("%s\t%s\t%s", record.Verdict, record.Case, record.Reason)) + "\n")
	}
	if err := os.MkdirAll(filepath.Dir(s.Path(release)), 0o755); err != nil {
		return err
	}
	return os.WriteFile(s.Path(release), []byte(out.String()), 0o644)
}
