package paste

import (
	"strings"

	"github.com/kgen-project/kgen/core/internal/source"
)

// heredoc returns the word that ends the here-document which a command starts, or "", and how the shell reads it.
func heredoc(command string) (string, source.Quoting) {
	before, after, found := strings.Cut(command, "<<")
	if !found || strings.HasPrefix(before, "#") || strings.HasPrefix(after, "<") {
		return "", source.Quoting{}
	}
	if !containsAny(before, "cat", "tee ", "kube") && !hasAnyPrefix(strings.TrimPrefix(before, "sudo "), "dd ", "install ") {
		return "", source.Quoting{}
	}
	const quotes = "\\'\"‘’“”"
	after, stripsTabs := strings.CutPrefix(after, "-")
	after = strings.TrimLeft(after, " \t")
	after = after[:len(after)-len(strings.TrimLeftFunc(after, func(r rune) bool { return isKeyRune(r) || strings.ContainsRune(quotes, r) }))]
	word := strings.Map(func(r rune) rune {
		if strings.ContainsRune(quotes, r) {
			return -1
		}
		return r
	}, after)
	return word, source.Quoting{Expands: word == after, StripsTabs: stripsTabs}
}

func startsHeredoc(command string) bool {
	word, _ := heredoc(command)
	return word != ""
}

// echoed returns the offsets of the assignment in a command such as: echo 'KUBELET_A=b' > file.
func echoed(line string) (start, end int, quoting source.Quoting) {
	start = strings.Index(line, "KUBELET_")
	if start < 1 || !strings.Contains(line[:start], "echo ") || line[start-1] != '"' && line[start-1] != '\'' {
		return 0, 0, quoting
	}
	quote := line[start-1]
	// The file's name may be in quotes too.
	for end = start; end < len(line); end++ {
		if line[end] == quote && (quote == '\'' || line[end-1] != '\\') && hasAnyPrefix(strings.TrimLeft(line[end+1:], " \t"), ">", "|") {
			break
		}
	}
	if end == len(line) {
		end = strings.LastIndexByte(line, quote)
	}
	return start, end, source.Quoting{Expands: quote == '"', Quote: quote}
}

// changesNodeFile reports whether a command edits or writes a file of the kubelet's or a runtime's.
func changesNodeFile(command string) bool {
	command = strings.TrimPrefix(command, "sudo ")
	if !hasAnyPrefix(command, "sed ", "yq ", "jq ", "echo ", "printf ", "awk ", "envsubst ", "containerd config ") {
		return false
	}
	if hasAnyPrefix(command, "sed ", "yq ") && containsAny(command, " -i", " -ri", " -Ei", " --in") {
		return namesNodeFile(command)
	}
	at := max(strings.LastIndex(command, ">"), strings.LastIndex(command, "tee "))
	return at >= 0 && namesNodeFile(command[at:])
}

func namesNodeFile(text string) bool {
	return containsAny(text, "/kubelet", "kubeadm", "/containerd/", "/crio/", "daemon.json")
}
