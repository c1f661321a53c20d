package report

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core"
)

type object = map[string]any

// SARIF returns findings as a SARIF 2.1.0 log, ready to be encoded as JSON.
// Failures are the reasons why nodes could not be read.
func SARIF(version string, findings []core.Finding, failures []string, moreRules ...core.Rule) any {
	results, notifications, rules := []object{}, []object{}, []object{}
	for _, finding := range findings {
		results = append(results, sarifResult(finding))
	}
	for _, failure := range failures {
		notifications = append(notifications, object{"level": "error", "message": object{"text": failure}})
	}
	for _, rule := range append(core.Rules(), moreRules...) {
		if slices.ContainsFunc(findings, func(f core.Finding) bool { return f.Rule == rule.ID }) {
			rules = append(rules, object{
				"id":                   rule.ID,
				"shortDescription":     object{"text": rule.Title},
				"fullDescription":      object{"text": rule.Why},
				"help":                 object{"text": rule.Fix},
				"defaultConfiguration": object{"level": sarifLevel(rule.Severity)},
			})
		}
	}
	return object{
		"$schema": "https://json.schemastore.org/sarif-2.1.0.json",
		"version": "2.1.0",
		"runs": []object{{
			"tool":        object{"driver": object{"name": "kgen", "version": version, "rules": rules}},
			"invocations": []object{{"executionSuccessful": len(failures) == 0, "toolExecutionNotifications": notifications}},
			"results":     results,
		}},
	}
}

func sarifResult(finding core.Finding) object {
	result := object{"ruleId": finding.Rule, "level": sarifLevel(finding.Severity), "message": object{"text": withFix(finding)}}
	if finding.File != "" {
		result["locations"] = []object{{"physicalLocation": sarifPlace(finding.Location)}}
	}
	var related []object
	for i, other := range finding.Related {
		if other.File != "" {
			related = append(related, object{"id": i, "physicalLocation": sarifPlace(other.Location), "message": object{"text": other.Message}})
		}
	}
	if related != nil {
		result["relatedLocations"] = related
	}
	return result
}

func sarifPlace(at core.Location) object {
	place := object{"artifactLocation": object{"uri": uriOf(filepath.ToSlash(at.File), filepath.IsAbs(at.File))}}
	if at.Line > 0 {
		place["region"] = object{"startLine": at.Line, "snippet": object{"text": at.Source}}
	}
	return place
}

func uriOf(path string, absolute bool) string {
	address := url.URL{Path: path}
	if absolute {
		// Without a slash before it, Windows' "C:" would be read as a host.
		address.Scheme, address.Path = "file", "/"+strings.TrimPrefix(path, "/")
	}
	return address.String()
}

func sarifLevel(severity core.Severity) string {
	if severity == core.Info {
		return "note"
	}
	return string(severity)
}
