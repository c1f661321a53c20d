package site

import (
	"fmt"
	"html/template"
	"strings"

	"github.com/kgen-project/kgen/core"
)

// The changes page holds every hop from one release to the next. An address such as
// "#1.30-1.34" names a heading just before the first hop of that range, and styles alone
// hide the hops outside it. So every pair of releases has an address that needs no script,
// and the site does not repeat each change in hundreds of pages.

// A hop is the step from one release to the next.
type hop struct {
	From, To string
	// Later lists the releases in which a range that starts with this hop can end.
	Later  []string
	Topics []hopTopic
}

type hopTopic struct {
	Title string
	// Folded topics are long, and seldom matter to a node.
	Folded  bool
	Changes []change
}

type change struct {
	Kind    string
	Summary template.HTML
}

func (b *builder) addChanges() error {
	versions := core.Versions()
	var hops []hop
	for i, version := range versions[1:] {
		h := hop{From: versions[i].Release, To: version.Release}
		for _, later := range versions[i+1:] {
			h.Later = append(h.Later, later.Release)
		}
		differences, err := core.Differences(h.From, h.To)
		if err != nil {
			return err
		}
		h.Topics = topicsOf(differences)
		hops = append(hops, h)

		var summaries []string
		for _, difference := range differences {
			if difference.Topic == "node" {
				summaries = append(summaries, strings.ReplaceAll(difference.Summary, "`", ""))
			}
		}
		b.addToIndex("changes", "Changes in "+h.To, changesPage.Address+"#"+h.From+"-"+h.To, summaries...)
	}
	p := b.referencePage(changesPage, "changes", hops)
	p.Script = "reference/changes.js"
	return b.addPage(p)
}

func topicsOf(differences []core.Difference) []hopTopic {
	kinds := []struct {
		topic, title string
		table        link
	}{
		{"node", "Behaviour", link{}},
		{"flag", "Flags", flagsPage},
		{"field", "Fields", fieldsPage},
		{"kubeadm-gate", "kubeadm’s feature gates", link{}},
		{"gate", "Feature gates", gatesPage},
	}
	var topics []hopTopic
	for _, kind := range kinds {
		topic := hopTopic{Title: kind.title, Folded: kind.topic == "gate"}
		for _, difference := range differences {
			if difference.Topic == kind.topic {
				topic.Changes = append(topic.Changes, change{difference.Kind, linkedSummary(difference, kind.table)})
			}
		}
		if len(topic.Changes) > 0 {
			topics = append(topics, topic)
		}
	}
	return topics
}

// linkedSummary links a difference's name, where its sentence first has it, to its row in a table.
func linkedSummary(difference core.Difference, table link) template.HTML {
	summary := string(inlineCode(difference.Summary))
	if table.Address == "" {
		return template.HTML(summary)
	}
	name := template.HTMLEscapeString(difference.Name)
	for _, code := range []string{"<code>" + name + "</code>", "<code>--" + name + "</code>"} {
		anchor := fmt.Sprintf(`<a href="%s%s#%s">%s</a>`, rootOf(changesPage.Address), table.Address, name, code)
		summary = strings.Replace(summary, code, anchor, 1)
	}
	return template.HTML(summary)
}

// hopStyles hides the hops after the end of the range that the address names.
func hopStyles() string {
	var selectors []string
	for _, version := range core.Versions()[1:] {
		selectors = append(selectors, fmt.Sprintf(`.range[id$="-%[1]s"]:target ~ .hop[data-to="%[1]s"] ~ .hop`, version.Release))
	}
	return strings.Join(selectors, ",\n") + " { display: none; }\n"
}
