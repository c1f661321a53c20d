package journal

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
	"github.com/kgen-project/kgen/core/internal/stable"
)

const (
	// maxEntry bounds the bytes of one entry that are looked at. The rest of a longer one is passed over.
	maxEntry = 16 << 10
	// maxAlike bounds the sightings of one pattern, or of fatal lines that have none. The oldest gives way.
	maxAlike = 8
)

// A Reader reads one log, which may come in several pieces. Its memory does not grow with the log.
type Reader struct {
	matcher *Matcher
	log     *Log
	runs    map[string]*run
	alike   map[int][]*Sighting

	// The entry that is being gathered: its first line, its text, and where its message starts in that.
	first        line
	text         []byte
	offset       int
	number       int
	program, pid []byte

	// previous is the program of the entry before, for a line that names none.
	previous       string
	inHelp         bool
	clock, elapsed int
	buffer         []byte
	hits           []hit
}

// NewReader returns a reader for the log of a name.
func (m *Matcher) NewReader(name string) *Reader {
	return &Reader{
		matcher: m, log: &Log{Name: name, lastSeen: make([]int, len(m.patterns))},
		runs: map[string]*run{}, alike: map[int][]*Sighting{}, previous: "kubelet", clock: -1,
	}
}

// Read reads a whole log, in any encoding that people save.
func (m *Matcher) Read(name string, content io.Reader) (*Log, error) {
	r := m.NewReader(name)
	err := r.Read(source.DecodeStream(content), 1)
	return r.Log(), err
}

// Read reads UTF-8 text, whose first line has a number.
func (r *Reader) Read(text io.Reader, number int) error {
	defer r.flush()
	lines := bufio.NewReaderSize(text, 4*maxEntry)
	for ; ; number++ {
		raw, err := lines.ReadSlice('\n')
		r.add(withoutColours(bytes.TrimRight(raw[:min(len(raw), maxEntry)], " \t\r\n")), number)
		for errors.Is(err, bufio.ErrBufferFull) {
			_, err = lines.ReadSlice('\n')
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// add starts an entry with a line, or adds the line to the present one.
func (r *Reader) add(raw []byte, number int) {
	l := readLine(raw)
	// Old kubelets print their help after an error, and that has the words of many refusals.
	r.inHelp = hasPrefix(l.message, "Usage:") || r.inHelp && l.form == plain && !announcesExit(l.message)
	if r.inHelp && (!l.hasJournalHeader || bytes.Equal(l.program, r.program)) {
		r.flush()
		return
	}
	if r.continues(l) {
		if len(r.text) < maxEntry {
			r.text = append(append(r.text, '\n'), bytes.TrimLeft(l.message, " \t>")...)
		}
		return
	}
	if r.flush(); len(raw) == 0 {
		return
	}
	if r.log.First.File == nil {
		r.log.First = r.place(nil, number, 0)
	}
	// In JSON from the journal, the message is no piece of the line.
	if !bytes.HasSuffix(raw, l.message) {
		raw = l.message
	}
	r.first, r.number, r.offset = l, number, len(raw)-len(l.message)
	r.text, r.program, r.pid = append(r.text, raw...), append(r.program[:0], l.program...), append(r.pid[:0], l.pid...)
}

// continues reports whether a line is the rest of the present entry: a terminal or a chat wrapped it, or the program indented it.
func (r *Reader) continues(l line) bool {
	switch {
	case len(r.text) == 0 || len(l.message) == 0 || l.form != plain || r.first.form == report:
		return false
	case l.hasJournalHeader:
		return (l.message[0] == ' ' || l.message[0] == '\t') && bytes.Equal(l.program, r.program)
	}
	return !announcesExit(l.message) && !hasPrefix(l.message, "Flag --")
}

// announcesExit reports whether a message without a header is a program's last.
func announcesExit(message []byte) bool {
	return hasPrefix(message, "Error: ", "panic: ", "containerd: ")
}

// flush judges the entry that was gathered.
func (r *Reader) flush() {
	if len(r.text) == 0 {
		return
	}
	defer func() { r.text = r.text[:0] }()
	r.passTime(r.first.clock)
	message := r.text[r.offset:]
	program, isNamed := r.programOf(message)
	if program == "" || hasPrefix(message, kubeadmsLastWords) {
		return
	}
	r.log.Entries++
	// A pager ends a line with ">", and so does klog a value of several lines. systemd ends its own with dots.
	isCut := bytes.HasSuffix(message, []byte(">")) && !bytes.HasSuffix(message, []byte("\n>")) ||
		!r.isFromSystemd() && (bytes.HasSuffix(message, []byte("...")) || bytes.HasSuffix(message, []byte("…")))
	r.buffer = squeeze(r.buffer, message)
	r.hits = r.matcher.find(r.hits[:0], r.buffer, isCut)
	isFatal := r.first.isFatal || r.first.form == plain && announcesExit(message)
	run, isFatal := r.follow(program, message, isFatal)

	// A line that was pasted without its header does not show how grave it was.
	mayBeFatal := isFatal || r.first.form == plain && !r.first.hasJournalHeader
	r.hits = slices.DeleteFunc(r.hits, func(h hit) bool {
		role := r.matcher.patterns[h.pattern].Role
		return role >= Sign || role == Refusal && !mayBeFatal
	})
	if len(r.hits) == 0 && !isFatal {
		return
	}
	s := r.sightingFor(message, isFatal)
	s.Count, s.run, s.IsCut, s.Program = s.Count+1, run, isCut, ""
	s.entry, s.line, s.offset, s.elapsed = append(s.entry[:0], r.text...), r.number, r.offset, r.elapsed
	if isNamed {
		s.Program = program
	}
}

// passTime adds up the time between entries. Lines of several programs may be a little out of order.
func (r *Reader) passTime(clock int) {
	const day = 24 * 60 * 60
	if clock < 0 {
		return
	}
	if step := (clock - r.clock + day) % day; r.clock >= 0 && step < day/2 {
		r.elapsed += step
	}
	r.clock = clock
}

// isFromSystemd reports whether an entry is systemd's own. Between its fork and its exec, it has the program's name in brackets.
func (r *Reader) isFromSystemd() bool {
	return string(r.program) == "systemd" || hasPrefix(r.program, "(")
}

// programOf returns the program that an entry is from or about, or "" if that is none of a node's. It reports false for a guess.
func (r *Reader) programOf(message []byte) (program string, isNamed bool) {
	switch {
	case r.first.form == kubeadm || r.first.form == report && message[0] == '[':
		return "kubeadm", true
	case r.isFromSystemd():
		for _, unit := range [...]string{"kubelet", "containerd", "crio", "cri-docker", "docker"} {
			if bytes.Contains(message, []byte(unit+".service")) {
				return unit, false
			}
		}
		return "", false
	case len(r.program) == 0 && r.first.form == klog:
		r.previous = "kubelet"
	case len(r.program) == 0 && r.first.form == structured && !hasPrefix(message, `{"ts"`):
		r.previous = "containerd"
	case len(r.program) > 0 && !isOfNode(r.program):
		return "", false
	case len(r.program) > 0 && string(r.program) != r.previous:
		r.previous = strings.TrimSuffix(string(r.program), ".service")
	}
	return r.previous, len(r.program) > 0
}

// follow notes what an entry shows of its program's starts and exits, and whether it is fatal.
func (r *Reader) follow(program string, message []byte, isFatal bool) (*run, bool) {
	const mostPrograms = 64
	// dockerd and cri-dockerd are named in one way by their units, and in another by themselves.
	if strings.HasSuffix(program, "dockerd") {
		program = program[:len(program)-1]
	}
	current := r.runs[program]
	if current == nil {
		if current = new(run); len(r.runs) < mostPrograms {
			r.runs[program] = current
		}
	}
	isOwn := !r.isFromSystemd()
	if isOwn && len(r.pid) > 0 && string(r.pid) != current.pid {
		current.pid, current.began = string(r.pid), r.number
	}
	for _, h := range r.hits {
		switch r.log.lastSeen[h.pattern] = r.number; r.matcher.patterns[h.pattern].Role {
		case marksFatal:
			isFatal = true
		case marksBeginning:
			if len(r.pid) == 0 {
				current.began = r.number
			}
		case marksStarted:
			current.started = current.began
		case marksRelease:
			if version := nameIn(message, h.nameAt); strings.HasPrefix(version, "1.") {
				r.log.Version, r.log.VersionAt = version, r.place(r.text, r.number, r.offset)
			}
		}
	}
	if isFatal && isOwn {
		current.exited = current.began
	}
	return current, isFatal
}

// A key tells the sightings of one pattern apart.
type key struct {
	name    string
	letters uint64
}

// sightingFor returns the sighting that an entry repeats, or a new one.
func (r *Reader) sightingFor(message []byte, isFatal bool) *Sighting {
	role := func(h hit) Role { return r.matcher.patterns[h.pattern].Role }
	// The division gives 1 for a symptom and 0 for each role before it, so causes come first.
	stable.Sort(r.hits, func(a, b hit) int {
		return cmp.Or(cmp.Compare(role(a)/Symptom, role(b)/Symptom), b.length-a.length, a.pattern-b.pattern)
	})
	nameOf := func(h hit) string {
		if h.nameAt < 0 {
			return ""
		}
		return nameIn(message, h.nameAt)
	}
	best, wanted := -1, key{}
	if len(r.hits) > 0 {
		best, wanted.name = r.hits[0].pattern, nameOf(r.hits[0])
		isFatal = isFatal || role(r.hits[0]) == Refusal
	}
	// Fatal lines are the same if they differ only in numbers, addresses and ids.
	for _, c := range r.buffer {
		if isFatal && c > 'f' {
			wanted.letters = wanted.letters*31 + uint64(c)
		}
	}
	alike := r.alike[best]
	if at := slices.IndexFunc(alike, func(s *Sighting) bool { return s.key == wanted }); at >= 0 {
		return alike[at]
	}
	s := new(Sighting)
	if len(alike) < maxAlike {
		r.alike[best], r.log.Sightings = append(alike, s), append(r.log.Sightings, s)
	} else {
		s = slices.MinFunc(alike, func(a, b *Sighting) int { return a.line - b.line })
	}
	*s = Sighting{key: wanted, IsFatal: isFatal, entry: s.entry}
	for _, h := range r.hits {
		s.Matches = append(s.Matches, Match{h.pattern, nameOf(h)})
	}
	return s
}

// place returns the message of an entry, in a file that holds only that entry.
func (r *Reader) place(entry []byte, number, offset int) source.Span {
	text, _, _ := strings.Cut(string(entry), "\n"+kubeadmsLastWords)
	file := &source.File{Name: r.log.Name, Text: strings.ReplaceAll(text, "\n", " "), LinesBefore: number - 1}
	if caller, _, found := strings.Cut(file.Text[offset:], "] "); found && strings.Contains(caller, ".go:") && !strings.Contains(caller, " ") {
		offset += len(caller + "] ")
	}
	return file.Span(offset, len(file.Text))
}
