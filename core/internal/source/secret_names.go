package source

import (
	"slices"
	"strings"
)

// A nameKind says what the name of a key, flag or variable tells about its value.
type nameKind int

const (
	plainName  nameKind = iota
	proxyName           // A URL that may lack its scheme.
	secretName          // A secret.
	keyName             // A secret, or the path of one.
	headerName          // HTTP headers, each of whose values may be a secret.
)

func kindOfName(name string) nameKind {
	lower := strings.ToLower(name)
	last := strings.TrimLeft(lower[strings.LastIndexByte(lower, '.')+1:], "-")
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(last, ending) })
	}
	holds := func(words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(lower, word) })
	}
	isVariable := strings.Contains(name, "_") && name == strings.ToUpper(name)
	switch {
	case strings.Contains(lower, "header") && (holds("urlheader", "url-header", "url_header", ".header.", ".headers.") ||
		last == "header" || last == "headers" || isVariable && endsIn("_headers")):
		return headerName
	case endsIn("token", "password", "passwd", "passphrase", "secret", "signature", "key-data", "keydata"),
		last == "auth", last == "sig", last == "cookie", strings.HasSuffix(name, "Authorization"):
		return secretName
	case endsIn("key") && (isVariable || holds("certificate", "access", "api", "secret", "private", "auth", "account", "license")),
		isVariable && endsIn("_pass", "_auth", "_creds", "_credentials", "_key_id"),
		endsIn("_pw", "_pwd", "_psw", "_pswd", "_pword"), name == "PW", name == "PASS",
		isVariable && holds("secret", "password", "token") && !endsIn("_file", "_path", "_dir", "_name", "_ttl", "_url"):
		return keyName
	case endsIn("proxy"):
		return proxyName
	}
	return plainName
}

// isLoginTable reports whether a key is that of a table in which containerd keeps a registry's login.
func isLoginTable(key string) bool {
	return strings.EqualFold(key, "auth") || strings.EqualFold(key, "auths")
}

// isInLogin reports whether a setting's dotted path leads into such a table.
func isInLogin(path string) bool {
	parent, _ := cutLastKey(path)
	_, table := cutLastKey(parent)
	return isLoginTable(table) && strings.Contains(path, "registry.") || strings.Contains(path, "registry.auths.")
}

func cutLastKey(path string) (parent, key string) {
	dot := strings.LastIndexByte(path, '.')
	return path[:max(dot, 0)], path[dot+1:]
}

// isHarmless tells a switch, a placeholder or a path from the secret that its name leads one to expect.
func isHarmless(value string, kind nameKind) bool {
	first, _, _ := strings.Cut(strings.ToLower(value), ",") // A list of feature gates goes on after a comma.
	if slices.Contains([]string{"true", "false", "yes", "no", "null", "~"}, strings.TrimRight(first, ".;)")) || value == "" {
		return true
	}
	for _, pair := range [...][2]string{{"${", "}"}, {"$(", ")"}, {"{{", "}}"}, {"<", ">"}, {masked, ""}} {
		if strings.HasPrefix(value, pair[0]) && strings.HasSuffix(value, pair[1]) && !strings.Contains(value, ":-") {
			return true
		}
	}
	if name, ok := strings.CutPrefix(value, "$"); ok && strings.Trim(name, upperCase+"_") == "" {
		return true
	}
	folder, _, nested := strings.Cut(value[1:], "/")
	return kind == keyName && value[0] == '/' && nested && len(folder) > 2 && strings.Trim(folder, lowerCase) == ""
}

// isProse reports whether a word after a flag goes on with a sentence about that flag.
func isProse(word string) bool {
	const words = " a and are as at but by can cannot does for from has in into is must needs of on only or sets so takes the to was will with "
	return strings.Contains(words, " "+word+" ")
}

const (
	lowerCase = "abcdefghijklmnopqrstuvwxyz"
	upperCase = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits    = "0123456789"
)

func isNameByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '_' || c == '-' || c == '.'
}
