package main

import (
	"cmp"

	"github.com/kgen-project/kgen/cmd/kgen/internal/report"
	"github.com/kgen-project/kgen/core"
)

// explainChoices shows which layer set each of the picked member's choices.
func (e *explainCommand) explainChoices() error {
	cluster, err := e.flags.choices.read(nil)
	if err != nil {
		return err
	}
	choices := cluster.Choices(cluster.picked)
	if _, err := check(core.Request{Choices: choices}); isAboutChoices(err) {
		return err
	}
	if e.format.name == formatJSON {
		return e.json(map[string]any{"choices": choices, "member": cluster.picked, "layers": cluster.Origins(cluster.picked)})
	}
	if e.results.ChoiceOrigins(cluster.Origins(cluster.picked)); cluster.hasPools && cluster.picked.Pool == "" {
		e.say("\nThese are for every node. --pool or --node shows one's own.")
	}
	return nil
}

// writeChoices prints the file of choices that describes some nodes.
func (e *explainCommand) writeChoices(nodes []node, choices *selection) error {
	var portraits []*core.Portrait
	unread := unreadList{takesAll: true}
	portray := func(n node) (answer outcome) {
		var portrait *core.Portrait
		answer = choices.ask(func(request core.Request) (_ *core.Result, err error) {
			if portrait, err = core.Portray(n.nodeName(), request); err != nil {
				return nil, err
			}
			return &core.Result{Findings: portrait.Findings}, nil
		}, n)
		answer.portrait = portrait
		return answer
	}
	failures, err := e.askEach(nodes, choices, portray, func(_ node, answer outcome) {
		unread.add(answer)
		answer.portrait.Findings, portraits = nil, append(portraits, answer.portrait)
	})
	if e.sayWhatWasNotRead(unread); err != nil || len(portraits) == 0 {
		return cmp.Or(err, fleetVerdict(failures, report.Tally{}, false))
	}
	text, notes, err := core.WriteChoices(portraits)
	if err != nil {
		return err
	}
	e.write([]byte(text))
	for _, note := range notes {
		e.say("%s", note)
	}
	e.say("Described %s.%s", report.Count(len(portraits), "node"), unreadableNote(failures))
	return fleetVerdict(failures, report.Tally{}, false)
}
