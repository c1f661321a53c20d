package kubectl

import (
	"regexp"
	"strings"
)

// These are compiled when something fails, to keep every other start quick.
const (
	// aside matches the lines that kubectl prints ahead of its error: log entries and warnings.
	aside     = `(?m)^([IWE]\d{4} \d\d:\d\d:\d\d|Warning: ).*$`
	errorLead = `^[Ee]rror: `
	userName  = `User "([^"]*)" cannot`
	// kubeletRefusal matches a kubelet's own answer, which is about the API server and not about the caller.
	kubeletRefusal = `Forbidden \(user=([^,]*),`
	// dialFailure matches the API server's failure to reach a kubelet, with the address and the reason.
	dialFailure = `dial tcp (\S+): (?:connect: )?([a-z/ ]+)`
)

// lastWord returns why kubectl failed, on one short line.
func lastWord(stderr string, exit error) string {
	const longest = 400
	words := strings.Fields(regexp.MustCompile(aside).ReplaceAllString(stderr, ""))
	said := []rune(regexp.MustCompile(errorLead).ReplaceAllString(strings.Join(words, " "), ""))
	switch {
	case len(said) == 0:
		return "kubectl failed: " + exit.Error()
	case len(said) > longest:
		return string(said[:longest]) + "..."
	}
	return string(said)
}

func listCause(err error) string {
	if user := regexp.MustCompile(userName).FindStringSubmatch(err.Error()); user != nil {
		return "forbidden: " + user[1] + ` needs the permission "list" on "nodes"`
	}
	return err.Error()
}

// dumpCause puts the usual failures plainly, and leaves any other in kubectl's words.
func dumpCause(err error) string {
	said := err.Error()
	if user := regexp.MustCompile(userName).FindStringSubmatch(said); user != nil {
		return "forbidden: " + user[1] + ` needs the permission "get" on "nodes/proxy"`
	}
	if dial := regexp.MustCompile(dialFailure).FindStringSubmatch(said); dial != nil && strings.HasPrefix(said, "Error from server") {
		return "the API server cannot reach its kubelet at " + dial[1] + ": " + strings.TrimSpace(dial[2])
	}
	if user := regexp.MustCompile(kubeletRefusal).FindStringSubmatch(said); user != nil {
		return "forbidden by its kubelet: the API server's own user " + user[1] + ` needs the permission "get" on "nodes/proxy"`
	}
	switch {
	case strings.Contains(said, "the server has asked for the client to provide credentials"):
		return "its kubelet does not accept the API server's certificate, or your login has expired"
	case strings.Contains(said, "(NotFound): nodes "):
		return "it has left the cluster"
	case strings.Contains(said, "(NotFound): the server could not find"):
		return "its kubelet serves no /configz, as with enableDebuggingHandlers: false"
	}
	return said
}
