package source

import "strings"

// value finds the end of the value at an offset, whose name starts at name.
// Unquoted, it is one word, or else the rest of its line and the lines that continue it.
func (f *secretFinder) value(name, at int, kind nameKind, wholeLine bool) {
	for wholeLine && f.byteAt(at-1) == ' ' && (f.byteAt(at) == '&' || strings.HasPrefix(f.text[at:], "!!")) {
		at = f.skip(f.until(at, " \r\n"), " ") // A YAML anchor or tag.
	}
	line, _, _ := strings.Cut(f.text[at:f.until(at, "\r\n")], " #")
	switch first := f.byteAt(at); {
	case strings.HasPrefix(line, "{{"), strings.HasPrefix(line, `\"`), strings.HasPrefix(line, `\n`):
		// A template's placeholder, or a quoted file, which findSecrets reads again.
	case first == '"' || first == '\'':
		// Before a space, the quote closes a string that holds the name.
		if wholeLine || !strings.ContainsRune(" \r\n\x00", rune(f.byteAt(at+1))) {
			inside, _ := f.quoted(at)
			f.scalar(inside.start, inside.end, kind)
		}
	case first == '[' || first == '{':
		f.collection(at, f.closingBracket(at), kind)
	case line == "" || first == '#' && f.byteAt(at-1) == ' ':
		if f.byteAt(f.skipBack(at, " \t")-1) != '=' {
			f.collection(f.lineEnd(at), f.blockEnd(name, at), kind)
		}
	case (first == '|' || first == '>') && strings.Trim(line, "|>+- "+digits) == "":
		f.add(f.lineEnd(at), f.blockEnd(name, at), kind)
	case wholeLine && f.byteAt(f.skipBack(at, " \t")-1) == '=':
		end := f.lineEnd(at)
		for end < len(f.text) && f.byteAt(f.skipBack(end, "\r")-1) == '\\' {
			end = f.lineEnd(end + 1)
		}
		f.scalar(at, end, kind)
	case wholeLine:
		f.scalar(at, at+len(line), kind)
		if !isHarmless(strings.TrimSpace(line), kind) {
			f.collection(f.lineEnd(at), f.blockEnd(name, at), secretName)
		}
	default:
		f.scalar(at, f.wordEnd(name, at), kind)
	}
}

// wordEnd returns the end of an unquoted value in the middle of a line.
func (f *secretFinder) wordEnd(name, at int) int {
	stops := " \t\r\n\"'`"
	switch quote := f.byteAt(name - 1); {
	case f.byteAt(f.skipBack(at, " ")-1) == ':':
		stops += ",}]"
	case quote == '"' || quote == '\'':
		stops = "\r\n" + string(quote) // The name and its value are quoted together.
	}
	end := f.until(at, stops)
	// A header has spaces of its own, as in "Authorization: Bearer abc".
	for f.byteAt(end) == ' ' && (f.byteAt(end-1) == ':' || strings.Contains(" bearer basic token ", " "+strings.ToLower(f.nameBefore(end))+" ")) {
		end = f.until(end+1, stops)
	}
	word, _, _ := strings.Cut(f.text[at:end], " --")
	word, _, _ = strings.Cut(word, `\n`)
	return at + len(strings.TrimSuffix(word, `\`))
}

// scalar records one value. Of a flag's "Name:value,Name:value", the headers' names stay.
func (f *secretFinder) scalar(start, end int, kind nameKind) {
	value := strings.TrimSpace(f.text[start:end])
	if alias, ok := strings.CutPrefix(value, "*"); ok && alias != "" && alias == f.nameAt(start+1) && strings.Contains(f.text, "&"+alias) {
		if f.aliases == nil {
			f.aliases = map[string]nameKind{}
		}
		f.aliases[alias] = kind
		return
	}
	if kind != headerName {
		f.add(start, end, kind)
		return
	}
	for header := range strings.SplitSeq(f.text[start:end], ",") {
		name := 0
		if colon := f.skip(start, " ") + len(f.nameAt(f.skip(start, " "))); f.byteAt(colon) == ':' && colon < start+len(header) {
			name = colon + 1 - start
		}
		f.add(start+name, start+len(header), kind)
		start += len(header) + 1
	}
}

// collection records the values in a list or in a map of headers. Any other map's keys speak for themselves.
func (f *secretFinder) collection(at, end int, kind nameKind) {
	for depth := 0; at < end; {
		switch c := f.text[at]; {
		case c == '[' || c == '{':
			depth, at = depth+1, at+1
		case c == ']' || c == '}':
			depth, at = depth-1, at+1
		case c <= ' ' || c == ',' || c == ':' || c == '=' || c == '-' && f.byteAt(at+1) <= ' ':
			at++
		case c == '#':
			at = f.lineEnd(at)
		default:
			item, next := f.item(at, depth > 0)
			if separator := f.byteAt(f.skip(next, " ")); separator != ':' && separator != '=' {
				if f.text[at] == '*' {
					f.scalar(item.start, item.end, kind)
				} else if strings.Trim(f.text[item.start:item.end], "|>+-") != "" {
					f.add(item.start, item.end, kind)
				}
			} else if kind != headerName {
				return
			}
			at = max(next, at+1)
		}
	}
}

// item returns the key or value at an offset in a collection, and where the next thing starts.
func (f *secretFinder) item(at int, inBrackets bool) (item extent, next int) {
	if c := f.text[at]; c == '"' || c == '\'' {
		return f.quoted(at)
	}
	stops := "\r\n"
	if inBrackets {
		stops += ",]}"
	}
	text := f.text[at:f.until(at, stops)]
	for _, separator := range [...]string{": ", ":[", " = ", `="`, "=[", " #"} {
		text, _, _ = strings.Cut(text, separator)
	}
	end := at + len(strings.TrimSuffix(text, ":"))
	return extent{at, end}, end
}

// quoted returns the inside of the string that opens at an offset. One that never closes ends with its line.
func (f *secretFinder) quoted(at int) (inside extent, next int) {
	quote := f.text[at : at+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(f.text[at:], triple) {
		quote = triple
	}
	start := at + len(quote)
	for end := start; end < min(len(f.text), start+secretReach); end++ {
		switch rest := f.text[end:]; {
		case quote[0] == '"' && rest[0] == '\\', quote == "'" && strings.HasPrefix(rest, "''"):
			end++
		case strings.HasPrefix(rest, quote):
			return extent{start, end}, end + len(quote)
		}
	}
	return extent{start, f.lineEnd(start)}, f.lineEnd(start)
}

func (f *secretFinder) closingBracket(open int) int {
	depth := 0
	for at := open; at < min(len(f.text), open+secretReach); at++ {
		switch f.text[at] {
		case '"', '\'':
			_, next := f.quoted(at)
			at = next - 1
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth == 0 {
				return at
			}
		}
	}
	return f.blockEnd(open, open)
}

// blockEnd returns the end of the lines after at that YAML puts under the key at name.
func (f *secretFinder) blockEnd(name, at int) int {
	from := max(0, name-secretReach)
	lineStart := from + strings.LastIndexByte(f.text[from:name], '\n') + 1
	indent := f.skip(lineStart, " \t-") - lineStart
	if strings.HasPrefix(f.text[name:], "--") {
		indent = f.skip(lineStart, " \t") - lineStart
	}
	end := f.lineEnd(at)
	for end < len(f.text) {
		first := f.skip(end+1, " \t\r")
		depth, rest := first-end-1, f.text[first:]
		isBlank := rest == "" || rest[0] == '\n' || rest[0] == '#'
		if !isBlank && depth <= indent && (depth < indent || !strings.HasPrefix(rest, "- ")) {
			break
		}
		end = f.lineEnd(first)
	}
	return end
}

// leadsLine reports whether only indentation, a list's dash or a comment's mark comes before an offset.
func (f *secretFinder) leadsLine(at int) bool {
	at = f.skipBack(at, " \t-#")
	return at == 0 || f.text[at-1] == '\n'
}

// byteAt returns 0 outside the text.
func (f *secretFinder) byteAt(at int) byte {
	if at < 0 || at >= len(f.text) {
		return 0
	}
	return f.text[at]
}

func (f *secretFinder) nameAt(start int) string {
	end := start
	for isNameByte(f.byteAt(end)) {
		end++
	}
	return f.text[start:end]
}

func (f *secretFinder) nameBefore(end int) string {
	start := end
	for isNameByte(f.byteAt(start - 1)) {
		start--
	}
	return f.text[start:end]
}

func (f *secretFinder) skip(at int, bytes string) int {
	return len(f.text) - len(strings.TrimLeft(f.text[at:], bytes))
}

func (f *secretFinder) skipBack(at int, bytes string) int {
	return len(strings.TrimRight(f.text[:at], bytes))
}

// until returns the offset of the first of some bytes. It looks no further than a secret can reach.
func (f *secretFinder) until(at int, bytes string) int {
	end := min(len(f.text), at+secretReach)
	if length := strings.IndexAny(f.text[at:end], bytes); length >= 0 {
		return at + length
	}
	return end
}

func (f *secretFinder) lineEnd(at int) int {
	line, _, _ := strings.Cut(f.text[at:], "\n")
	return at + len(line)
}
