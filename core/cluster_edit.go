package core

import (
	"github.com/kgen-project/kgen/core/internal/cluster"
	"github.com/kgen-project/kgen/core/internal/plan"
	"github.com/kgen-project/kgen/core/internal/source"
)

// EditChoices returns a file of choices in which a member's choice has some values. With none, the member's own line is removed.
// An option whose value is empty is chosen by one empty value.
// For a choice that repeats, give all the items that the member should have: only those that it does not inherit are written.
// A choice that must be the same across the cluster is changed at the top of the file, and isShared is then true.
//
// The file keeps its comments, order, encoding and line ends. An edit that would make it invalid,
// or change anything else that it says, gives a *[ChoiceError].
func EditChoices(file Input, m Member, choice string, values []string) (content []byte, isShared bool, err error) {
	content, err = editFile(file, func(e cluster.Editor) (text string, err error) {
		found := (&Cluster{e.Cluster}).inner(m)
		if got := exportMember(found); got.Pool != m.Pool || got.Node != m.Node {
			return "", &ChoiceError{Problem: file.Name + " has no such pool or named node."}
		}
		text, isShared, err = e.Set(found, choice, values)
		return text, err
	})
	return content, isShared && err == nil, err
}

// AddPool returns a file of choices with one more pool, which is empty. It edits as [EditChoices] does.
func AddPool(file Input, name string) ([]byte, error) {
	return editFile(file, func(e cluster.Editor) (string, error) { return e.AddPool(name) })
}

func editFile(file Input, change func(cluster.Editor) (string, error)) ([]byte, error) {
	read, err := ReadCluster([]Input{file}, nil)
	if err != nil {
		return nil, err
	}
	decoded := source.Decode(file.Name, "", file.Content)
	text, err := change(cluster.Editor{Cluster: read.files, File: decoded})
	switch {
	case err != nil:
		return nil, exportRefusal(err)
	case text == decoded.Text:
		return file.Content, nil
	}
	return decoded.Encode(text), nil
}

// YAML returns a new file of choices that gives the same bundle. As [Choices.Link] does, it pins the release. Its error is a *[ChoiceError].
func (c Choices) YAML() ([]byte, error) {
	values, err := c.parse()
	if err != nil {
		return nil, err
	}
	text, err := cluster.Render(values)
	if err != nil {
		return nil, exportRefusal(err)
	}
	return []byte(text), nil
}

// Preview is [Cluster.Generate] without the folders, and so is quick for hundreds of nodes.
// For a cluster as a whole, it returns the guide to their order and the pools' findings.
// It refuses a named node's choices if they conflict, but does not check that node's files.
func (c *Cluster) Preview(m Member) (*Result, error) {
	if m.Pool != "" || len(c.files.Pools) == 0 {
		return c.Generate(m)
	}
	order, err := c.files.Guide()
	if err != nil {
		return nil, exportRefusal(err)
	}
	all := &Result{Choices: c.Stated(m), Findings: []Finding{}}
	for _, member := range c.Members() {
		if member.Node != "" {
			values, _ := plan.Table().ParseAll(c.Choices(member))
			if _, err := plan.New(values); err != nil {
				return nil, c.blame(member, exportRefusal(err))
			}
			continue
		}
		one, err := c.Generate(member)
		if err != nil {
			return nil, err
		}
		all.addFolder(member.Pool, &Result{Findings: one.Findings})
	}
	all.addGuide(order)
	return all, nil
}
