package edit

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/kgen-project/kgen/core/internal/tree"
)

// editExtraArg edits kubeadm's kubeletExtraArgs, which is a map, or a list of names and values.
func (s *session) editExtraArg(op Op) error {
	word := op.words[0]
	format := tree.YAML
	if strings.HasPrefix(strings.TrimSpace(word.Within.Text()), "{") {
		format = tree.JSON
	}
	d, err := s.open(&tree.Doc{Format: format, Span: word.Within})
	if err != nil {
		return err
	}
	at := d.buffer.shift(word.Span.Start, true)
	path, m := find(d.Root, func(m member) bool {
		return m.start() == at && (m.parent.Kind == tree.List || !isCollection(m.value()))
	})
	if m.parent == nil {
		return errors.New("the flag is not written where it is used, so it has to be edited by hand")
	}
	parent := slices.Clip(path[:len(path)-1])
	name, value, assigns := strings.Cut(strings.TrimLeft(op.text, "-"), "=")
	if !assigns {
		value = "true"
	}
	switch list := m.parent.Kind == tree.List; {
	case op.action == removeFlag && m.count() == 1:
		return d.delete(parent)
	case op.action == removeFlag:
		return d.deleteExactly(path)
	case op.action == addFlag && list:
		return d.append(parent, nodeOf(Pairs{{"name", name}, {"value", value}}))
	case list:
		item := append(parent, strconv.Itoa(m.index))
		return errors.Join(d.set(append(slices.Clip(item), "name"), nodeOf(name)), d.set(append(item, "value"), nodeOf(value)))
	case op.action == replaceFlag && name != path[len(path)-1]:
		if err := d.rename(path, name); err != nil {
			return err
		}
	}
	return d.set(append(parent, name), nodeOf(value))
}
