package main

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/catalog"
	"github.com/kgen-project/kgen/core/internal/tools/harness"
)

const controlPlanePrefix = "control-plane-"

const plainTypes = "bool int int32 uint Level float float32 duration ip quantity portRange cidrs string strings " +
	"mapStringString stringToString namedCertKey traceLocation"

var (
	componentHelpFlag = regexp.MustCompile(`(?m)^ {2,6}(?:-\w, )?--([\w-]+)(?: (\S+))?`)
	listedPlugins     = regexp.MustCompile(`--enable-admission-plugins .*list of admission plugins: ([\w, ]+)\.`)
)

func (p *probe) ask(program catalog.Component, args ...string) (string, error) {
	output, _, err := harness.ControlPlane(p.ctx, p.release, program, args...)
	return output, err
}

// byComponent makes rows with a column for each program.
func byComponent(measure func(catalog.Component) (map[string]string, error)) (rows, error) {
	columns := map[string][3]string{}
	for i, program := range catalog.Components() {
		found, err := measure(program)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", program, err)
		}
		for name, value := range found {
			row := columns[name]
			row[i] = value
			columns[name] = row
		}
	}
	all := rows{}
	for name, row := range columns {
		all.set(name, row[:]...)
	}
	return all, nil
}

// componentFlags takes the names from the log at -v=1, which has the hidden ones too, and the types from the help.
func (p *probe) componentFlags(table) (rows, error) {
	return byComponent(func(program catalog.Component) (map[string]string, error) {
		help, err := p.ask(program, "--help")
		if err != nil {
			return nil, err
		}
		log, accepted, err := harness.ControlPlane(p.ctx, p.release, program, "-v=1")
		if err != nil || !accepted || !loggedFlag.MatchString(log) {
			return nil, cmp.Or(err, fmt.Errorf("it did not start and list its flags: %s", log))
		}
		listed, types := map[string]string{}, map[string]string{}
		for _, match := range componentHelpFlag.FindAllStringSubmatch(help, -1) {
			listed[match[1]] = cmp.Or(match[2], "bool")
		}
		for _, match := range loggedFlag.FindAllStringSubmatch(log, -1) {
			name := match[1]
			// A word in backquotes in a flag's help takes the place of its type.
			if types[name] = listed[name]; !slices.Contains(strings.Fields(plainTypes), types[name]) {
				if types[name], err = p.hiddenType(program, name); err != nil {
					return nil, err
				}
			}
		}
		return types, nil
	})
}

// hiddenType tells a flag's type by the parser that refuses a word.
func (p *probe) hiddenType(program catalog.Component, name string) (string, error) {
	output, err := p.ask(program, "--"+name+"=word", "--stop-here")
	_, complaint, _ := strings.Cut(output, `invalid argument "word"`)
	_, complaint, _ = strings.Cut(complaint, " flag: ")
	complaint, _, _ = strings.Cut(complaint, "\n")
	for _, parser := range [][2]string{
		{"ParseBool", "bool"}, {"ParseInt", "int"}, {"ParseUint", "uint"}, {"ParseFloat", "float"}, {"duration", "duration"}, {"parse IP", "ip"}, {"CIDR", "cidrs"},
	} {
		if strings.Contains(complaint, parser[0]) {
			return parser[1], err
		}
	}
	return "string", err
}

func (p *probe) admissionPlugins(table) (rows, error) {
	help, err := p.ask(catalog.APIServer, "--help")
	match := listedPlugins.FindStringSubmatch(help)
	if err != nil || match == nil {
		return nil, cmp.Or(err, fmt.Errorf("the help lists no admission plugins"))
	}
	found := rows{}
	for name := range strings.SplitSeq(match[1], ", ") {
		found.set(name, "known")
	}
	return found, nil
}

// componentGates finds where a program's gates differ from the kubelet's: it gives the program all of the kubelet's,
// and looks in its help for more.
func (p *probe) componentGates(table) (rows, error) {
	return byComponent(func(program catalog.Component) (map[string]string, error) {
		help, err := p.ask(program, "--help")
		if err != nil {
			return nil, err
		}
		differences := map[string]string{}
		for name, gate := range listedGates(help) {
			if p.release.Gate(name) == nil {
				differences[name] = strconv.FormatBool(gate.Default)
			}
		}
		settings := map[string]string{}
		for _, gate := range p.release.Gates() {
			settings[gate.Name] = gate.Name + "=" + strconv.FormatBool(gate.Default)
		}
		for {
			log, err := p.ask(program, "--feature-gates="+strings.Join(slices.Sorted(maps.Values(settings)), ","))
			unknown := unknownGate.FindAllStringSubmatch(log, -1)
			if err != nil || unknown == nil {
				return differences, err
			}
			for _, match := range unknown {
				differences[match[1]] = "unknown"
				delete(settings, match[1])
			}
		}
	})
}
